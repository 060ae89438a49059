// Vertices in a text result, as the user knows them.
#pragma once

#include <functional>
#include <span>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/graph/names.hpp"
#include "src/io/result/text_output.hpp"

namespace graphbsp {

/// Some ids, ready to be printed as the user knows them.
class Labels {
 public:
  /// Collective where the graph has names.
  Labels(const Graph& graph, std::span<const VertexId> ids) : ids_(ids), names_(graph.names()) {
    if (names_ != nullptr) texts_ = names_->look_up(ids);
  }

  void print(std::size_t i, Lines& lines) const {
    names_ == nullptr ? lines.number(raw(ids_[i])) : lines.name(texts_[i]);
  }
  void print_side(std::size_t i, Lines& lines) const {
    if (names_ != nullptr && names_->bipartite()) lines.number(names_->side(ids_[i]));
  }

 private:
  std::span<const VertexId> ids_;
  const Names* names_;
  NameList texts_;
};

/// Collective: calls `visit(first, count)` equally often on all ranks, for slices of this rank's
/// `items`. A slice's text stays in the cache, and its names within a small budget.
void for_each_text_slice(const Graph& graph, std::size_t items, std::size_t fields_per_item,
                         const std::function<void(std::size_t, std::size_t)>& visit);

}  // namespace graphbsp
