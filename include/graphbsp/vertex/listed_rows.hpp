// Ways through the rows of listed vertices, for work that leaves most rows alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/vertex/rows.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

/// This rank's vertices for which `wanted(vertex)` holds, in rising order.
template <class Wanted>
Buffer<Vertex> select_vertices(const Graph& graph, Wanted&& wanted) {
  Buffer<Vertex> selected(graph.local_count());
  Vertex* out = selected.data();
  for (std::uint32_t slot = 0, count = graph.local_count(); slot < count; ++slot) {
    *out = Vertex{slot};
    out += wanted(Vertex{slot}) ? 1 : 0;
  }
  selected.truncate(out);
  selected.shrink_to_fit();
  return selected;
}

/// A list of vertices, cut into tasks with about equally many edges. Unless the edges are in
/// memory, the vertices must rise.
class ListedRows {
 public:
  ListedRows(const Adjacency& edges, std::span<const Vertex> vertices)
      : edges_(edges), vertices_(vertices) {
    std::uint64_t work = 0;
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      work += edges.degree(raw(vertices[i])) + kRowWork;
      if (work < kTaskWork && i + 1 < vertices.size()) continue;
      bounds_.push_back(i + 1);
      work = 0;
    }
  }

  std::size_t task_count() const { return bounds_.size() - 1; }
  /// The task's first place in the list.
  std::size_t begin(std::size_t task) const { return bounds_[task]; }

  /// Calls `visit(i, block)` for the task's places in the list. The block holds that vertex's row.
  template <class Visit>
  void run_task(std::size_t task, Visit&& visit) {
    const std::size_t first = bounds_[task];
    const auto row_at = [rows = vertices_.data() + first](std::size_t i) { return raw(rows[i]); };
    const auto visit_stretch = [&](const EdgeBlock& block, std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        block.prefetch_edges<true>(row_at(std::min(i + kRowsAhead, end - 1)));
        visit(first + i, block);
      }
    };
    for_each_stretch(edges_, bounds_[task + 1] - first, row_at, spaces_.mine(), visit_stretch);
  }

  /// The same for all tasks, on many threads.
  template <class Visit>
  void for_each(Visit&& visit) {
    parallel_for(task_count(), [&](std::size_t task) { run_task(task, visit); });
  }

 private:
  static constexpr std::uint64_t kTaskWork = 16384;  // in edges
  static constexpr std::uint64_t kRowWork = 4;
  static constexpr std::size_t kRowsAhead = 16;

  const Adjacency& edges_;
  std::span<const Vertex> vertices_;
  std::vector<std::size_t> bounds_{0};
  PerThread<BlockSpace> spaces_;
};

}  // namespace graphbsp
