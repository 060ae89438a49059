#include "src/walk/ppr/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "graphbsp/core/sort.hpp"

namespace graphbsp::ppr {

double walker_mass(const PprOptions& options) {
  return std::ldexp(1, kStartMassBits - static_cast<int>(std::bit_width(options.walks)));
}

double start_mass(const PprOptions& options) {
  return options.method == PprMethod::kWalks ? options.walks * walker_mass(options)
                                             : std::ldexp(1, kStartMassBits);
}

void Estimator::adopt(std::span<Source> sources) {
  sources_ = sources;
  departures_.resize(sources.size());
}

void Estimator::place_at_seeds(Source& source, double mass) const {
  for (const Seed& seed : source.seeds) {
    if (!context_.graph.owns(seed.vertex)) continue;
    source.mail.words.push_back(make_visit(raw(seed.vertex), mass * seed.share));
  }
}

void Estimator::order_by_block(std::span<Word> words) const {
  if (!context_.sampler.at_hand()) sort_keys(words);
}

std::span<Word> Estimator::within(const SamplerBlock& block, std::span<Word> words) const {
  if (context_.sampler.at_hand()) return words;
  const Word end = make_word(context_.graph.first_number() + block.end_row, 0);
  return {words.begin(),
          std::find_if(words.begin(), words.end(), [&](Word w) { return w >= end; })};
}

void Estimator::split_evenly(const SamplerBlock& block, std::uint32_t row, double mass,
                             Buffer<Word>& out) const {
  const double total = context_.sampler.out_weight(row);
  if (total == 0) return;
  const std::span<const std::uint32_t> targets = block.neighbors_of(row);
  Word* arrivals = out.extend(targets.size());
  if (block.cells == nullptr) {
    const auto share = static_cast<float>(mass / total);
    for (const std::uint32_t target : targets) *arrivals++ = make_visit(target, share);
    return;
  }
  for (std::uint32_t edge = block.begin(row); edge < block.end(row); ++edge) {
    const auto share = static_cast<float>(mass * (block.weight(edge) / total));
    *arrivals = make_visit(block.neighbors[edge], share);
    arrivals += share >= 1;  // less would be rounded away
  }
  out.truncate(arrivals);
}

void Estimator::hop(const SamplerBlock& block) {
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    Departures& departures = departures_[source];
    const auto groups = within(block, departures.groups.span().subspan(departures.gone));
    if (!groups.empty()) spread(source, groups, block);
    departures.gone += groups.size();
  }
}

void Estimator::send() {
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    Departures& departures = departures_[source];
    departures.groups.clear();
    departures.gone = 0;
    if (!context_.sampler.at_hand()) departures.groups = {};
    if (!sources_[source].mail.words.empty()) context_.post.scatter(sources_[source].mail);
  }
}

std::uint32_t Estimator::lowest_waiting_row() const {
  std::uint32_t lowest = kNoRow;
  for (const Departures& departures : departures_) {
    if (departures.gone == departures.groups.size()) continue;
    const std::uint32_t vertex = vertex_of(departures.groups[departures.gone]);
    lowest = std::min(lowest, vertex - context_.graph.first_number());
  }
  return lowest;
}

std::uint64_t Estimator::waiting() const {
  std::uint64_t count = 0;
  for (const Departures& departures : departures_) count += departures.groups.size();
  return count;
}

}  // namespace graphbsp::ppr
