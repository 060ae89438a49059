// One level of the hierarchy: an undirected graph whose vertices stand for sets of the user's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "graphbsp/vertex/engine.hpp"
#include "graphbsp/vertex/mirrors.hpp"
#include "graphbsp/vertex/rows.hpp"
#include "graphbsp/vertex/spare_room.hpp"

namespace graphbsp::leiden {

/// Weights are whole numbers, so their sums do not depend on the order. All of them together stay
/// below 2^53, so a double holds any sum exactly.
using Units = std::int64_t;

/// Constructors are collective.
class Level {
 public:
  /// The lowest level. The graph must outlive it.
  explicit Level(const Graph& graph);
  /// Contracts `below`: its vertex v becomes part of the vertex `into[v]` of `vertices`, a graph
  /// without edges.
  Level(const Level& below, std::span<const VertexNumber> into, const Graph& vertices);

  const Graph& graph() const { return graph_; }
  const Ghosts& ghosts() const { return neighbors_.ghosts; }
  /// Of slots. Loops are to be skipped.
  const Adjacency& rows() const { return neighbors_.rows; }
  const Mirrors& mirrors() const { return mirrors_; }

  /// The weighted degrees of the user's vertices in it, summed. A loop counts twice.
  Units volume(Vertex vertex) const { return volumes_[vertex]; }
  Units total_volume() const { return total_volume_; }

  /// Calls `visit(slot, units)` for the vertex's edges.
  template <class Visit>
  void for_each_edge(const EdgeBlock& block, Vertex vertex, Visit&& visit) const {
    const std::uint32_t* const slots = block.neighbors;
    const auto visit_all = [&, slots](auto units_of) {
      for (std::size_t edge = block.begin(raw(vertex)), end = block.end(raw(vertex)); edge < end;
           ++edge) {
        visit(slots[edge], units_of(edge));
      }
    };
    if (!graph_.facts().weighted()) return visit_all([](std::size_t) { return Units{1}; });
    with_weights(block, [&](auto weight_of) {
      visit_all([=, scale = units_per_weight_](std::size_t edge) {
        return static_cast<Units>(weight_of(edge) * scale);
      });
    });
  }

 private:
  VertexArray<Units> volumes_;
  Units total_volume_ = 0;
  SpareRoom room_;
  std::optional<Graph> contracted_;
  const Graph& graph_;
  double units_per_weight_ = 1;
  Neighbors neighbors_ = VertexEngine(graph_).neighbors(Direction::kOut, true);
  Mirrors mirrors_{graph_, neighbors_.ghosts};
};

}  // namespace graphbsp::leiden
