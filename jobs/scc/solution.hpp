// What is known of the components so far.
#pragma once

#include <cstdint>

#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp::scc {

struct Solution {
  /// kNoId while the vertex is open: its component is not known yet.
  VertexArray<VertexId> component;
  /// Open vertices of different parts are in different components.
  VertexArray<std::uint32_t> part;

  bool is_open(Vertex vertex) const { return component[vertex] == kNoId; }
};

}  // namespace graphbsp::scc
