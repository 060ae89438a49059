// Vertices that wait to send, where their order does not matter. Unlike a Frontier, a Spread from
// it goes on within a superstep until the rank has none left, so a path inside a rank costs one.
#pragma once

#include <cstdint>

#include "graphbsp/vertex/buckets.hpp"

namespace graphbsp {

struct OneBucket {
  std::uint64_t operator()(Vertex /*vertex*/) const { return 0; }
};

class Worklist : public Buckets<OneBucket> {
 public:
  explicit Worklist(const Graph& graph) : Buckets(graph, {}) {}
};

}  // namespace graphbsp
