// Passes over the rows in the order in which they are stored. A vertex that one row marks takes
// part in the same pass if its own row comes later, so a few passes do the work of many search
// levels. Both calls are collective, and their counts are over all ranks.
#pragma once

#include <cstdint>

#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp::scc {

/// The `reached` vertices that have not `sent` add their targets. Returns how many are then unsent.
std::uint64_t sweep_forwards(const Graph& graph, Bitset& reached, Bitset& sent);

/// Adds to `leads_back` some of the `reached` vertices that have an edge to a member. A vertex
/// tries all its targets on this rank, and then any one, which the sweep's `number` chooses.
/// Returns how many with out-edges found none.
std::uint64_t sweep_backwards(const Graph& graph, int number, const Bitset& reached,
                              Bitset& leads_back);

}  // namespace graphbsp::scc
