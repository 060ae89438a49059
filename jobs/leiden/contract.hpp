// The edges of the next level.
#pragma once

#include "graphbsp/vertex/spare_room.hpp"
#include "jobs/leiden/level.hpp"

namespace graphbsp::leiden {

/// Collective. The graph in which the vertex v of `level` is part of the vertex `into[v]`. Edges
/// between the same two vertices become one, and those inside a vertex are left out. `room` is set
/// to where the edges are.
Graph contract(const Level& level, std::span<const VertexNumber> into, Placement placement,
               WeightWidth weights, SpareRoom& room);
Footprint contraction_footprint(const GraphShare& share);

}  // namespace graphbsp::leiden
