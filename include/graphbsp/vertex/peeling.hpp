// Removes the vertices that have too few edges left, and then those that this leaves with too few.
//
// A vertex's support is the number of its in-edges from vertices that have not been removed. At
// level k, a vertex is removed once its support is down to k, and its support then stays at k.
#pragma once

#include <cstdint>

#include "graphbsp/vertex/spread.hpp"
#include "graphbsp/vertex/worklist.hpp"

namespace graphbsp {

/// The graph has no repeated edges. Above level 0 it must be undirected. Every call is collective.
class Peeling {
 public:
  static Footprint footprint(const GraphShare& share);

  /// `support` counts each vertex's in-edges but loops. Starts level 0.
  Peeling(const Graph& graph, VertexArray<std::uint32_t> support);

  /// One superstep. Returns whether the level needs another.
  bool step();
  /// Starts the next level at which a vertex is removed. Returns false if no vertex is left.
  bool next_level();

  /// For a vertex that has been removed, the level at which it was.
  const VertexArray<std::uint32_t>& support() const { return support_; }
  /// Over all ranks, at the start of the level.
  std::uint64_t vertices_left() const { return vertices_left_; }
  void keep_in(State& state);

 private:
  struct LoseSupport {
    using Combine = Sum<std::uint32_t>;

    std::uint32_t* support;
    std::uint32_t level = 0;

    std::uint32_t send(Vertex /*from*/) const { return 1; }
    bool wants(Vertex to) const { return support[raw(to)] > level; }
    bool receive(Vertex to, std::uint32_t lost) const {
      const std::uint32_t before = support[raw(to)];
      support[raw(to)] = std::max(before, level + lost) - lost;
      return before - level - 1 < lost;  // it was above the level, and no longer is
    }
  };

  std::uint32_t start_level(std::uint32_t level);
  void remove_chains();

  const Graph& graph_;
  VertexArray<std::uint32_t> support_;
  LoseSupport rule_{support_.data()};
  VertexEngine engine_{graph_};
  Spread<LoseSupport> spread_{engine_, rule_};
  Worklist removed_{graph_};  // and yet to tell their neighbours
  /// The vertices that were left at the last level's start: a list for each run of kVertexGrain.
  Buffer<Vertex> left_;
  Buffer<std::uint32_t> left_in_run_;
  std::uint64_t vertices_left_ = graph_.facts().vertices;
  std::uint64_t steps_at_level_ = 0;
};

}  // namespace graphbsp
