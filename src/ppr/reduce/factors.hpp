// What each vertex's mass is multiplied by to give its score: --normalize, and 0 for a vertex
// that --only or --only-side leaves out.
#pragma once

#include <memory>

#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/walk/ppr_engine.hpp"

namespace graphbsp::ppr {

class Factors {
 public:
  /// Collective. The graph keeps the last few tables, for later engines with the same options.
  Factors(const Graph& graph, const PprOptions& options);

  static Footprint footprint(const GraphShare& share, const PprOptions& options) {
    return {options.normalize != 0 || options.eligible ? share.vertices * sizeof(float) : 0};
  }
  /// Normalising needs the in-degrees, or on some graphs the in-edges for their weights.
  static bool needs_in_edges(const GraphFacts& graph, const PprOptions& options) {
    return options.normalize != 0 && graph.weighted() && !graph.undirected;
  }

  bool all_one() const { return by_slot_ == nullptr; }
  float operator[](Vertex vertex) const { return all_one() ? 1 : by_slot_[raw(vertex)]; }
  /// The same, but 0 where `mass` is under the least score, as a share of `whole`.
  float of(Vertex vertex, float mass, double whole) const {
    return (*this)[vertex] * static_cast<float>(mass >= least_score_ * whole);
  }
  void prefetch(Vertex vertex) const { graphbsp::prefetch(by_slot_ + raw(vertex)); }

  /// Over all ranks: the vertices whose factor is not 0, and the largest of one with in-edges.
  std::uint64_t eligible() const { return eligible_; }
  float largest() const { return largest_; }
  /// Normalising must not lift negligible vertices over those that count. So under the promise, a
  /// vertex is not ranked if its score before normalising is below this.
  double least_score() const { return least_score_; }

 private:
  struct Table;
  struct KeptTables;

  std::shared_ptr<const Table> table_;
  const float* by_slot_ = nullptr;
  std::uint64_t eligible_;
  float largest_ = 1;
  double least_score_ = 0;
};

}  // namespace graphbsp::ppr
