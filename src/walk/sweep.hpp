// Brings walkers together with edges that are on disk, reading each block at most once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "src/walk/edge_sampler.hpp"

namespace graphbsp {

inline constexpr std::uint32_t kNoRow = UINT32_MAX;

/// Empties some queues of walkers, each of which is in the order of the blocks. `front_row(queue)`
/// is the row that a queue waits for, or kNoRow. `serve(queue, block)` takes all that it can from
/// the front, and is called on many threads. With `by_rows`, each row is read as a block of its
/// own.
void sweep_queues(const EdgeSampler& sampler, bool by_rows, std::size_t queues,
                  const std::function<std::uint32_t(std::size_t)>& front_row,
                  const std::function<void(std::size_t, const SamplerBlock&)>& serve);

}  // namespace graphbsp
