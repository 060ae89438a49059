// A rank's out-edges, cut into tasks that threads read side by side.
#pragma once

#include <cstdint>
#include <vector>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/vertex/rows.hpp"

namespace graphbsp {

class EdgeTasks {
 public:
  explicit EdgeTasks(const Graph& graph) : graph_(graph), bounds_{0} {
    std::uint64_t work = 0;
    for (std::uint32_t row = 0; row < graph.local_count(); ++row) {
      work += graph.out_edges().degree(row) + 1;
      if (work < kTaskWork && row + 1 < graph.local_count()) continue;
      bounds_.push_back(row + 1);
      work = 0;
    }
  }

  std::size_t size() const { return bounds_.size() - 1; }

  /// Calls `visit(source, target, weight)`, with internal numbers, for the task's edges in order.
  template <class Visit>
  void for_each_edge(std::size_t task, Visit&& visit) {
    const auto row_at = [first = bounds_[task]](std::uint32_t i) { return first + i; };
    const auto visit_rows = [&](const EdgeBlock& block, std::size_t begin, std::size_t end) {
      for (std::uint32_t row = row_at(begin); row < row_at(end); ++row) {
        const std::uint32_t source = graph_.first_number() + row;
        for (std::uint32_t edge = block.begin(row), last = block.end(row); edge < last; ++edge) {
          visit(source, block.neighbors[edge], block.weight(edge));
        }
      }
    };
    for_each_stretch(graph_.out_edges(), bounds_[task + 1] - bounds_[task], row_at, spaces_.mine(),
                     visit_rows);
  }

  std::size_t edge_count(std::size_t task) const {
    const Buffer<std::uint32_t>& offsets = graph_.out_edges().arrays().offsets;
    return offsets[bounds_[task + 1]] - offsets[bounds_[task]];
  }

 private:
  static constexpr std::uint64_t kTaskWork = 16384;  // rows and edges

  const Graph& graph_;
  std::vector<std::uint32_t> bounds_;
  PerThread<BlockSpace> spaces_;
};

}  // namespace graphbsp
