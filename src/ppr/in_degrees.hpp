// How many edges lead to each of this rank's vertices, without building the in-edges.
#pragma once

#include <cstdint>

#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/graph/graph.hpp"

namespace graphbsp::ppr {

class InDegrees {
 public:
  /// Collective. They are counted once, and kept with the graph.
  static const InDegrees& of(const Graph& graph);
  /// Where they have to be counted: a lone rank's in-edges have them, if they are built first.
  static Footprint footprint(const GraphShare& share);

  /// Those of 2^32 or more come out a little lower.
  std::uint32_t operator[](Vertex vertex) const {
    return in_edges_ != nullptr ? in_edges_->degree(raw(vertex)) : counts_[raw(vertex)];
  }
  void prefetch(Vertex vertex) const {
    graphbsp::prefetch((in_edges_ != nullptr ? in_edges_->arrays().offsets : counts_).data() +
                       raw(vertex));
  }

 private:
  explicit InDegrees(const Graph& graph);

  const Adjacency* in_edges_ = nullptr;
  Buffer<std::uint32_t> counts_;
};

}  // namespace graphbsp::ppr
