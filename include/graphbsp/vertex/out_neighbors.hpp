// The out-edges with slots in place of numbers, for vertices that read the values of their targets.
// Slots rise with numbers, so nothing is sorted; a lone rank's out-edges serve as they are.
#pragma once

#include <cstdint>
#include <optional>

#include "graphbsp/vertex/engine.hpp"

namespace graphbsp {

class OutNeighbors {
 public:
  static Footprint footprint(const GraphShare& share);

  /// Collective. Built once, and kept with the graph, where its own edges are.
  static const OutNeighbors& of(const Graph& graph);

  const Ghosts& ghosts() const { return *ghosts_; }
  const Adjacency& rows() const { return rows_ ? *rows_ : graph_.out_edges(); }

 private:
  explicit OutNeighbors(const Graph& graph);

  const Graph& graph_;
  std::optional<Ghosts> ghosts_;
  std::optional<Adjacency> rows_;
};

}  // namespace graphbsp
