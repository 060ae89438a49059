// The memory that loading a graph takes at each stage, from the counts of its input.
#pragma once

#include "graphbsp/partition/detail/adjacency_builder.hpp"
#include "partition/input_counts.hpp"

namespace graphbsp {

GraphSizes sizes_of(InputCounts counts, int ranks);
AdjacencyShape out_edges_shape(const GraphShare& share);

}  // namespace graphbsp
