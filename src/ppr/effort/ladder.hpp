// Chooses each attempt's method and effort.
//
// A source starts with an effort that suffices for most sources of most graphs. If its row may
// break the promise, it jumps to the effort that its errors call for, or to the solver once that is
// cheaper. Costs come from a fixed model of the graph's size, never from the clock, the memory or
// the other sources, so a row is the same everywhere.
#pragma once

#include "graphbsp/graph/graph.hpp"
#include "src/ppr/effort/effort.hpp"

namespace graphbsp::ppr {

/// What is known of a graph once it is loaded. The defaults make the solver look dearest.
struct GraphTraits {
  std::uint64_t eligible = kMaxVertices;  // the vertices that may be ranked
  bool bipartite = false;
  /// Where the graph falls into many parts, about how many edges one has.
  std::optional<std::uint64_t> component_edges{};
};

class Ladder {
 public:
  /// `options` are settled.
  Ladder(const PprOptions& options, const GraphFacts& graph, const GraphTraits& traits);

  const Effort& first() const { return first_; }
  Effort next(const Shortfall& shortfall) const;
  /// The most that an attempt by walks or push can be given.
  Effort largest() const;

  /// Which stages the rows need.
  bool estimates() const { return first_.method != PprMethod::kExact; }
  bool refines() const { return first_.method == PprMethod::kWalks && options_.refine; }
  bool may_solve() const { return !estimates() || !first_.final; }

  static Effort solver(std::uint64_t top);

  /// In nanoseconds of one core, roughly.
  double cost(const Effort& effort) const;
  static double cost(const Work& work);

 private:
  Effort fixed() const;
  Effort opening() const;
  std::uint64_t usual_candidates() const;

  PprOptions options_;
  GraphFacts graph_;
  std::uint64_t top_;  // at most the eligible vertices
  double solver_cost_;
  double most_hops_;
  Effort first_;
};

}  // namespace graphbsp::ppr
