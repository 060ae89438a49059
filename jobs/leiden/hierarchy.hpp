// Leiden's loop. At each level, vertices move between communities; the communities are refined into
// connected parts; and each part becomes one vertex of the next level, where it starts in its
// community. An iteration ends at the level where no two vertices join.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "graphbsp/checkpoint/state.hpp"
#include "jobs/leiden/partition.hpp"

namespace graphbsp::leiden {

struct Settings {
  double resolution = 1;
  std::optional<std::uint32_t> iterations;  // by default, as many as are worth their time
};

/// Every call is collective.
class Hierarchy {
 public:
  static Footprint footprint(const GraphShare& share);

  /// The graph is undirected.
  Hierarchy(const Graph& graph, const Settings& settings, std::uint64_t seed);

  /// One superstep: a sweep of moves, or the climb to the next level. Returns whether more follow.
  bool step();
  void keep_in(State& state);
  /// Roughly. Not collective.
  double fraction_done() const;

  /// After the last step: the user's vertices are in communities, named by vertices of this graph.
  const Graph& top_graph() const { return level().graph(); }
  std::span<const VertexNumber> top_vertices() const { return top_.span(); }
  double modularity() const;
  std::uint32_t iterations() const { return at_.iteration + 1; }

 private:
  struct Position {
    std::uint32_t iteration = 0;
    std::uint32_t height = 0;
    std::uint32_t sweep = 0;
    std::uint32_t settled = 0;  // whether the level's moves are over
  };
  /// What a checkpoint holds for each of the user's vertices, of the vertex that it is part of.
  struct Saved {
    VertexNumber community;
    std::uint32_t active;
  };

  const Level& level() const { return above_ ? *above_ : base_; }
  std::uint64_t key(const Position& at) const;
  void begin_level(std::span<const VertexNumber> communities);
  void count_sweep(double gain);
  bool climb();
  bool begin_iteration();
  void restore();

  Settings settings_;
  std::uint64_t seed_;
  Position at_;
  Level base_;
  std::unique_ptr<Level> above_;
  /// For each of the user's vertices, the vertex of the current level that it is part of.
  VertexArray<VertexNumber> top_;
  std::unique_ptr<Partition> communities_;
  VertexArray<bool> active_;
  Buffer<Saved> saved_;
};

}  // namespace graphbsp::leiden
