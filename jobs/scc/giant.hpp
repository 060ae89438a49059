// The component of a hub, which in most graphs holds most of the edges.
#pragma once

#include "graphbsp/run/run.hpp"
#include "jobs/scc/solution.hpp"

namespace graphbsp::scc {

/// Collective, with superstep loops of its own. Also solves the vertices without out-edges.
Solution find_giant(Run& run);
Footprint giant_footprint(const GraphShare& share);

}  // namespace graphbsp::scc
