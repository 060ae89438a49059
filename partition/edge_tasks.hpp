// A rank's out-edges, cut into tasks that threads read side by side. A hub's row is cut too, so no
// task is long.
#pragma once

#include <cstdint>
#include <vector>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/partition/detail/route_arcs.hpp"

namespace graphbsp {

class EdgeTasks {
 public:
  explicit EdgeTasks(const Graph& graph) : graph_(graph) {
    std::uint64_t end = 0;
    for (std::uint32_t row = 0; row < graph.local_count(); ++row) {
      const std::uint32_t degree = graph.out_edges().degree(row);
      end += degree;
      while (starts_.size() * kTaskArcs < end) {
        starts_.push_back({row, static_cast<std::uint32_t>(end - starts_.size() * kTaskArcs)});
      }
    }
  }

  std::size_t size() const { return starts_.size(); }
  std::size_t edge_count(std::size_t task) const {
    return std::min<std::uint64_t>(kTaskArcs, graph_.out_edges().edge_count() - task * kTaskArcs);
  }

  /// Calls `visit(source, target, weight)`, with internal numbers, for the task's edges in order.
  template <class Visit>
  void for_each_edge(std::size_t task, Visit&& visit) {
    const Adjacency& edges = graph_.out_edges();
    const std::uint32_t count = edge_count(task);
    const EdgeBlock block = edges.edges_from(task * kTaskArcs, count, spaces_.mine());
    auto [row, row_end] = starts_[task];
    for (std::uint32_t edge = 0;; row_end = edge + std::min(count, edges.degree(++row))) {
      const std::uint32_t source = graph_.first_number() + row;
      for (const std::uint32_t last = std::min(row_end, count); edge < last; ++edge) {
        visit(source, block.neighbors[edge], block.weight(edge));
      }
      if (edge == count) return;
    }
  }

 private:
  struct Start {
    std::uint32_t row;
    std::uint32_t edges_left;  // in that row
  };

  const Graph& graph_;
  std::vector<Start> starts_;
  PerThread<BlockSpace> spaces_;
};

}  // namespace graphbsp
