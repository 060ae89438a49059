// The two ways in which Leiden moves vertices between groups.
//
// A sweep deals the vertices into rounds by a hash. All those of one round choose from the same
// partition, and then all move. So no choice depends on ranks, threads or timing, and few
// neighbours choose at once.
#pragma once

#include <cstdint>

#include "jobs/leiden/partition.hpp"

namespace graphbsp::leiden {

/// Collective. One sweep, in which each `active` vertex joins the neighbouring community that
/// raises the modularity most. Leaves those active whose neighbours have since moved. Returns the
/// modularity that the vertices expected to gain. `key` fixes the rounds.
double move_vertices(const Level& level, double resolution, std::uint64_t key,
                     Partition& communities, VertexArray<bool>& active);

/// Collective. Divides each community into connected parts, and returns the names of the vertices'
/// parts. A part holds the vertex that names it.
VertexArray<VertexNumber> refine(const Level& level, double resolution, std::uint64_t key,
                                 const Partition& communities);

}  // namespace graphbsp::leiden
