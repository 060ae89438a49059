// Finds most of a giant component where paths are short, at a few bits' look-ups a vertex.
#pragma once

#include <optional>

#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp::wcc {

/// Collective. A bit for each internal number, set for vertices of one component. Nothing, unless
/// the ghosts cover the graph and the component has many of its vertices.
std::optional<Bitset> sweep_for_giant(const Graph& graph);

}  // namespace graphbsp::wcc
