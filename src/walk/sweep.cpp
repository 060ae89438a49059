#include "src/walk/sweep.hpp"

#include <algorithm>
#include <vector>

#include "graphbsp/core/parallel.hpp"

namespace graphbsp {

void sweep_queues(const EdgeSampler& sampler, bool by_rows, std::size_t queues,
                  const std::function<std::uint32_t(std::size_t)>& front_row,
                  const std::function<void(std::size_t, const SamplerBlock&)>& serve) {
  PerThread<EdgeSampler::Space> spaces;
  if (by_rows) {
    return parallel_for(queues, [&](std::size_t queue) {
      for (std::uint32_t row = front_row(queue); row != kNoRow; row = front_row(queue)) {
        serve(queue, sampler.row(row, spaces.mine()));
      }
    });
  }

  std::vector<std::uint32_t> fronts(queues);
  for (std::size_t queue = 0; queue < queues; ++queue) fronts[queue] = front_row(queue);
  std::vector<std::size_t> due;
  while (queues > 0) {
    const std::uint32_t row = std::ranges::min(fronts);
    if (row == kNoRow) return;
    const SamplerBlock block = sampler.block(sampler.edges().blocks().find(row), spaces[0]);
    due.clear();
    for (std::size_t queue = 0; queue < queues; ++queue) {
      if (fronts[queue] < block.end_row) due.push_back(queue);
    }
    parallel_for(due.size(), [&](std::size_t i) {
      serve(due[i], block);
      fronts[due[i]] = front_row(due[i]);
    });
  }
}

}  // namespace graphbsp
