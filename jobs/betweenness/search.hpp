// Brandes's algorithm for one batch of sources, a level of the search in each superstep.
//
// On the way out, paths(v) is the sum of paths(u) over v's in-neighbours one level nearer. On the
// way back, share(v) is 1 / paths(v) plus the sum S of share(w) over its out-neighbours one level
// further, and v's dependency is paths(v) * S. Once share(v) is known, paths(v) is needed no more,
// so both have the same place.
#pragma once

#include <cstdint>
#include <span>

#include "graphbsp/vertex/engine.hpp"
#include "graphbsp/vertex/mirrors.hpp"
#include "graphbsp/vertex/spread.hpp"
#include "jobs/betweenness/lanes.hpp"

namespace graphbsp::betweenness {

/// The rows that one direction of the search reads, and the ghosts in them.
struct Side {
  Side(const Graph& graph, const Neighbors& neighbors)
      : rows(neighbors.rows), ghosts(neighbors.ghosts), mirrors(graph, neighbors.ghosts) {}

  const Adjacency& rows;
  const Ghosts& ghosts;
  Mirrors mirrors;
};

enum class Outcome { kUnfinished, kFinished, kOverflow };

/// `Number` is double or WideNumber. Every call is collective.
template <class Number>
class Search {
 public:
  static Footprint footprint(const GraphShare& share, std::uint64_t sources);

  Search(const Graph& graph, const Side& in, const Side& out);

  /// At most kLanes sources, the same on every rank.
  void start(std::span<const VertexNumber> sources);
  Outcome step();
  /// Once finished: the sum over the sources.
  const VertexArray<double>& dependency() const { return dependency_; }

 private:
  /// Wakes the vertices that the last level reaches in a new lane.
  struct FindNew {
    struct Combine {
      using Value = LaneSet;
      static constexpr bool kOrderFree = true;
      static Value identity() { return 0; }
      static Value combine(Value a, Value b) { return a | b; }
    };

    const LaneSet* in_level;
    const VertexArray<LaneSet>& unseen;

    LaneSet send(Vertex from) const { return in_level[raw(from)]; }
    bool wants(Vertex to, LaneSet lanes) const { return (lanes & unseen[to]) != 0; }
    bool receive(Vertex /*to*/, LaneSet /*lanes*/) const { return true; }
  };
  /// An edge to the level that is being summed.
  struct Hit {
    std::uint32_t slot;
    LaneSet lanes;
  };
  struct Hits {
    Buffer<Hit> edges;
    Buffer<std::uint32_t> row_ends;
  };

  Outcome step_out();
  void step_back();
  Buffer<Vertex> find_candidates();
  void sum_level(const Side& side, std::span<const Vertex> vertices, auto&& lanes_of,
                 auto&& finish);
  void show_level(const Side& side);
  void hide_level();
  std::span<const Vertex> last_level() const { return reached_.span().subspan(levels_.back()); }

  const Graph& graph_;
  const Side& in_;
  const Side& out_;
  /// Both sides' slots lie in the two arrays below, placed so that the owned vertices coincide.
  std::uint32_t first_owned_;
  Buffer<ByLane<Number>> numbers_;
  Buffer<LaneSet> in_level_;     // the lanes in which a vertex is in the level that is shown
  Buffer<std::uint32_t> shown_;  // the places of in_level_ that are not empty

  VertexArray<LaneSet> unseen_;
  VertexArray<double> dependency_;
  /// The levels end to end: vertices in rising order, their lanes, and where each level begins.
  Buffer<Vertex> reached_;
  Buffer<LaneSet> reached_lanes_;
  Buffer<std::size_t> levels_;
  std::uint64_t level_edges_ = 0;  // that leave the last level, on all ranks
  bool going_out_ = true;

  PerThread<Hits> hits_;
  VertexEngine engine_;
  FindNew find_new_;
  Spread<FindNew> spread_{engine_, find_new_};
  Frontier frontier_;
};

}  // namespace graphbsp::betweenness
