// A State in one file, in the order of the vertices' numbers, so that any rank count reads it.
//
// Sections: each per-vertex array; for each variable part, a place and size for every vertex, then
// the bytes; each replicated value.
#pragma once

#include "graphbsp/checkpoint/state.hpp"
#include "graphbsp/core/file.hpp"
#include "graphbsp/graph/graph.hpp"
#include "src/checkpoint/manifest.hpp"
#include "src/comm/shared_file.hpp"

namespace graphbsp {

/// Collective for all teams. With more than one team, the state may hold only replicated values.
/// Sets the manifest's sections and checksum.
void write_state(const Graph& graph, const State& state, SharedFile& file, Manifest& manifest);
/// Collective.
void read_state(const Graph& graph, const State& state, const File& file, const Manifest& manifest);

}  // namespace graphbsp
