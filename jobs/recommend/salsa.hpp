// Who to follow: SALSA between a source's circle of trust and those whom the circle follows.
#pragma once

#include <cstdint>
#include <span>

#include "graphbsp/walk/ppr_engine.hpp"

namespace graphbsp {

struct SalsaOptions {
  std::uint64_t circle = 200;
  std::uint64_t top = 10;
  std::uint32_t rounds = 4;
};

Footprint salsa_footprint(const GraphShare& share, const SalsaOptions& options);

/// Collective; each rank passes its own rows. A row of `circles` holds the hubs of one source, and
/// their out-neighbours are the authorities. Returns the best of those, without the source and its
/// own out-neighbours. The scores of all authorities add up to 1.
RankedRows rank_authorities(const Graph& graph, std::span<const VertexId> sources,
                            const RankedRows& circles, const SalsaOptions& options);

}  // namespace graphbsp
