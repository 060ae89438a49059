// The dictionary of vertex names. A name's id is its place in byte order, and each rank holds a run
// of ids. In a bipartite graph, all names of side 0 come before those of side 1.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/ids.hpp"
#include "graphbsp/core/range_index.hpp"

namespace graphbsp {

/// Many short strings in two arrays. They hold no NUL.
class NameList {
 public:
  NameList() = default;
  /// From strings that each end in a NUL.
  explicit NameList(Buffer<char> text);

  std::size_t size() const { return starts_.size() - 1; }
  bool empty() const { return size() == 0; }
  std::string_view operator[](std::size_t i) const {
    return {text_.data() + starts_[i], starts_[i + 1] - starts_[i] - 1};
  }
  /// The strings from `first` to before `end`, each ending in a NUL.
  std::span<const char> text(std::size_t first, std::size_t end) const {
    return text_.span().subspan(starts_[first], starts_[end] - starts_[first]);
  }
  std::span<const char> text() const { return text_; }

  void push_back(std::string_view name) {
    text_.append(name);
    text_.push_back('\0');
    starts_.push_back(text_.size());
  }

 private:
  Buffer<char> text_;
  Buffer<std::uint64_t> starts_{1, 0};
};

class Names {
 public:
  /// Collective. The ranks' runs, one after the other, are all names in the order of their ids.
  Names(Communicator& comm, NameList run, std::optional<VertexId> first_of_side_1);

  std::uint64_t size() const { return runs_.end(runs_.size() - 1); }
  /// The longest name on any rank, in bytes.
  std::size_t longest() const { return longest_; }

  bool bipartite() const { return first_of_side_1_.has_value(); }
  /// `size()` unless the graph is bipartite.
  VertexId first_of_side_1() const {
    return first_of_side_1_.value_or(static_cast<VertexId>(size()));
  }
  int side(VertexId id) const { return id >= first_of_side_1() ? 1 : 0; }

  /// This rank's names: those of the ids from `first_in_run()` upwards. They are in general not
  /// those of the vertices that it owns.
  const NameList& run() const { return run_; }
  std::uint64_t first_in_run() const { return runs_.begin(comm_->rank()); }

  /// Collective; each rank asks for its own batch, which may be empty. The name of kNoId is "".
  NameList look_up(std::span<const VertexId> ids) const;
  /// Collective, likewise. kNoId where that side has no such name.
  Buffer<VertexId> find(const NameList& names, int side = 0) const;

 private:
  Communicator* comm_;
  NameList run_;
  RangeIndex runs_;
  std::size_t longest_ = 0;
  std::optional<VertexId> first_of_side_1_;
  NameList first_names_;  // by rank; "" for an empty run
};

}  // namespace graphbsp
