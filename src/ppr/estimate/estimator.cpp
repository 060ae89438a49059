#include "src/ppr/estimate/estimator.hpp"

#include <algorithm>
#include <numeric>

#include "graphbsp/core/sort.hpp"

namespace graphbsp::ppr {

void Estimator::adopt(std::span<Attempt> attempts) {
  attempts_ = attempts;
  departures_.resize(attempts.size());
  grouped_.resize(attempts.size());
  std::iota(grouped_.begin(), grouped_.end(), 0);
}

void Estimator::place_at_seeds(Attempt& attempt, double mass) const {
  for (const Seed& seed : attempt.seeds) {
    if (!context_.graph.owns(seed.vertex)) continue;
    attempt.channel.push_back(Visit{seed.vertex, static_cast<float>(mass * seed.share), 0});
  }
}

void Estimator::order_by_block(Buffer<Visit>& groups) const {
  if (sampler_.in_memory()) return;
  Workspace& space = context_.workspaces.mine();
  space.keys.resize(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    space.keys[i] = std::uint64_t{raw(groups[i].vertex)} << 32 | i;
  }
  sort_keys(space.keys);
  space.visits.clear();
  space.visits.append(groups);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    groups[i] = space.visits[static_cast<std::uint32_t>(space.keys[i])];
  }
}

void Estimator::split_evenly(const SamplerBlock& block, const Visit& group,
                             Attempt& attempt) const {
  const std::uint32_t row = row_of(group.vertex);
  const double total = sampler_.out_weight(row);
  if (total == 0) return;
  const double mass = group.mass * damping_;
  const double deviation = group.deviation * damping_;
  const std::span<const std::uint32_t> targets = block.neighbors_of(row);
  attempt.totals.even_hops += targets.size();
  Visit* arrivals = attempt.channel.extend<Visit>(targets.size());
  if (block.cells == nullptr) {
    Visit share{{}, static_cast<float>(mass / total), static_cast<float>(deviation / total)};
    for (const std::uint32_t target : targets) {
      share.vertex = VertexNumber{target};
      *arrivals++ = share;
    }
    return;
  }
  for (std::uint32_t edge = block.begin(row); edge < block.end(row); ++edge) {
    const double chance = block.weight(edge) / total;
    const auto share = static_cast<float>(mass * chance);
    *arrivals = {VertexNumber{block.neighbors[edge]}, share,
                 static_cast<float>(deviation * chance)};
    arrivals += share >= 1;  // less would be rounded away
  }
  attempt.channel.truncate(arrivals);
}

void Estimator::hop(const SamplerBlock& block) {
  for (const std::uint32_t attempt : grouped_) {
    Departures& departures = departures_[attempt];
    const auto groups = within(block, departures.groups.span().subspan(departures.gone));
    if (!groups.empty()) hop_groups(attempt, groups, block);
    departures.gone += groups.size();
  }
}

void Estimator::send() {
  for (const std::uint32_t attempt : grouped_) {
    Departures& departures = departures_[attempt];
    departures.groups.clear();
    departures.gone = 0;
    if (!sampler_.in_memory()) departures.groups = {};
    Channel& arrivals = attempts_[attempt].channel;
    if (!arrivals.bytes.empty()) context_.router.scatter<Visit>(arrivals);
  }
}

std::uint32_t Estimator::lowest_waiting_row() const {
  std::uint32_t lowest = kNoRow;
  for (const std::uint32_t attempt : grouped_) {
    const Departures& departures = departures_[attempt];
    if (departures.gone == departures.groups.size()) continue;
    lowest = std::min(lowest, row_of(departures.groups[departures.gone].vertex));
  }
  return lowest;
}

std::uint64_t Estimator::waiting() const {
  std::uint64_t count = 0;
  for (const std::uint32_t attempt : grouped_) count += departures_[attempt].groups.size();
  return count;
}

}  // namespace graphbsp::ppr
