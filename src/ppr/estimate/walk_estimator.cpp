// Random walks. A walk ends at a restart or a dead end, and scores are shares of all visits, so no
// walker ever travels home. Walkers go in groups at first and singly later: see grouping.hpp.
#include "graphbsp/core/random.hpp"
#include "graphbsp/core/sort.hpp"
#include "src/ppr/estimate/estimator.hpp"
#include "src/ppr/estimate/grouping.hpp"
#include "src/ppr/estimate/hops.hpp"
#include "src/ppr/tally/walker_log.hpp"

namespace graphbsp::ppr {
namespace {

static_assert(2 * kMaxCohort == 1U << (32 - Walker::kStateBits));

class WalkEstimator final : public Estimator {
 public:
  using Estimator::Estimator;

  void begin(std::span<Attempt> attempts, Channel& shared) override {
    adopt(attempts);
    singles_ = &shared;
    step_ = 0;
    states_.clear();
    log_.begin(attempts.size());
    label_keys_.resize(2 * attempts.size());
    for (Attempt& attempt : attempts) {
      std::uint64_t key = context_.run.seed();
      for (const Seed& seed : attempt.seeds) key = random_bits(key, raw(seed.vertex));
      const Effort& effort = attempt.effort;
      if (effort.earlier_walks > 0) key = random_bits(key, effort.earlier_walks);
      const auto walks = static_cast<double>(effort.walks - effort.earlier_walks);
      states_.push_back({Grouping(walks, context_.options.refine), key});
      place_at_seeds(attempt, walks * effort.walker_mass());
    }
  }

  void count(Buffer<std::uint64_t>& counts) override {
    counts.push_back(singles().size());
    log_.append(singles());
    context_.spill_if_short(log_.walkers());
    Tally& tally = context_.workspaces.mine().tally;
    for (const std::uint32_t attempt : grouped_) {
      Channel& channel = attempts_[attempt].channel;
      const std::span<const Visit> arrivals = channel.records<Visit>();
      Buffer<Visit>& groups = departures_[attempt].groups;
      Mass mass = 0;
      if (!arrivals.empty()) {
        tally.reset(most_distinct(arrivals.size()));
        tally.add(arrivals);
        mass = tally.append_to(groups).mass;
        attempts_[attempt].visits.recent().append(groups);
        context_.spill_if_short(attempts_[attempt].visits);
      }
      counts.append({{arrivals.size(), groups.size(), static_cast<std::uint64_t>(mass)}});
      channel.bytes.clear();
      if (!sampler_.in_memory()) channel.bytes = {};
    }
  }

  bool plan(std::span<const std::uint64_t> counts) override {
    if (step_ == context_.options.max_steps) {
      singles_->bytes.clear();
      for (Departures& departures : departures_) departures.groups.clear();
      return false;
    }
    bool moving = counts[0] > 0;
    const std::uint64_t* counted = counts.data() + 1;
    for (const std::uint32_t attempt : grouped_) {
      State& state = states_[attempt];
      const double whole_mass = attempts_[attempt].effort.walker_mass();
      const GroupCounts groups{static_cast<double>(counted[0]), static_cast<double>(counted[1]),
                               counted[2] / whole_mass};
      counted += 3;
      moving |= groups.arrivals > 0;
      state.grouping.update(groups, step_);
      state.fine_mass = static_cast<float>(state.grouping.fineness() * whole_mass);
      order_by_block(departures_[attempt].groups);
    }
    if (singles().size() < states_.size()) {
      for (const Walker walker : singles()) set_label_keys(walker.attempt());
    } else {
      for (std::size_t attempt = 0; attempt < states_.size(); ++attempt) set_label_keys(attempt);
    }
    // As a key, a walker has its vertex in the high half.
    if (!sampler_.in_memory()) sort_keys(singles_->records<std::uint64_t>());
    singles_gone_ = singles_arrived_ = 0;
    return moving;
  }

  void hop(const SamplerBlock& block) override {
    Estimator::hop(block);
    const std::span<Walker> walkers = within(block, singles().subspan(singles_gone_));
    Walker* const out = singles().data() + singles_arrived_;
    const Walker* end = hop_walkers(setting(block), walkers, label_keys_.data(),
                                    context_.workspaces.mine().numbers, out);
    singles_gone_ += walkers.size();
    singles_arrived_ += end - out;
  }

  void send() override {
    Buffer<std::byte>& singles = singles_->bytes;
    singles.resize(singles_arrived_ * sizeof(Walker));
    std::erase_if(grouped_, [&](std::uint32_t attempt) {
      if (!states_[attempt].grouping.launched()) return false;
      singles.append(attempts_[attempt].channel.bytes);
      // Younger cohorts get this memory while it is still in the cache.
      attempts_[attempt].channel.bytes = {};
      departures_[attempt] = {};
      return true;
    });
    Estimator::send();
    if (singles.size() < singles.capacity() / 8) singles.shrink_to_fit();
    context_.router.scatter<Walker>(*singles_);
    if (!sampler_.in_memory()) singles.shrink_to_fit();
    ++step_;
  }

  void end() override { visited_ = log_.sort_into(context_.workspaces.mine().visited); }

  void tally(std::size_t place, std::size_t needed) override {
    Workspace& space = context_.workspaces.mine();
    Attempt& attempt = attempts_[place];
    const State& state = states_[place];
    if (attempt.effort.earlier_walks > 0) add_earlier_walks(attempt);
    const AttemptVisits visits{attempt.visits.view(space.visits), visited_[place].up,
                               visited_[place].down, static_cast<Mass>(state.fine_mass)};
    // With more visits than this, they repeat often enough for a whole tally to pay.
    const bool filters =
        !context_.options.refine && visits.size() < context_.graph.local_count() / 2;
    const std::optional<VisitSum> filtered =
        filters ? space.counting_filter.tally_the_most_visited(visits, needed, space.tally,
                                                               space.most_visited)
                : std::nullopt;
    if (!filtered) {
      space.tally.reset(most_distinct(visits.size()));
      space.tally.add(visits);
    }
    attempt.visits.clear();
    if (filtered) attempt.visits.recent().append(space.most_visited);
    attempt.totals.visits = filtered ? *filtered : space.tally.append_to(attempt.visits.recent());

    attempt.totals.random_hops += visits.singles();
    attempt.totals.drawn += visits.singles() * visits.single_mass;
    attempt.totals.drawn_coarsely +=
        visits.singles() * rounded_up(state.fine_mass * state.grouping.fineness());
  }

  std::uint32_t lowest_waiting_row() const override {
    const std::uint32_t lowest = Estimator::lowest_waiting_row();
    if (singles_gone_ == singles().size()) return lowest;
    return std::min(lowest, row_of(singles()[singles_gone_].vertex));
  }

  std::uint64_t waiting() const override { return Estimator::waiting() + singles().size(); }

 private:
  struct State {
    Grouping grouping;
    std::uint64_t key;
    float fine_mass = 0;  // of a single walker, once they are launched
  };

  std::span<Walker> singles() const { return singles_->records<Walker>(); }
  HopSetting setting(const SamplerBlock& block) const {
    return {block, context_.graph.first_number(), damping_};
  }
  std::size_t most_distinct(std::size_t visits) const {
    return std::min<std::size_t>(visits, context_.graph.local_count());
  }

  /// More walks make each walker lighter, by a power of two.
  void add_earlier_walks(Attempt& attempt) {
    auto [visits, totals] = context_.earlier_walks.take(attempt.row);
    const Effort& effort = attempt.effort;
    const auto scale =
        static_cast<float>(effort.walker_mass() / Effort::walker_mass_among(effort.earlier_walks));
    Visit* out = attempt.visits.recent().extend(visits.size());
    for (const Visit& visit : visits.view(context_.workspaces.mine().visits)) {
      *out++ = {visit.vertex, scale * visit.mass, scale * visit.deviation};
    }
    visits.clear();
    attempt.totals += {.even_hops = totals.even_hops,
                       .random_hops = totals.random_hops,
                       .drawn = static_cast<Mass>(double{scale} * totals.drawn),
                       .drawn_coarsely = rounded_up(double{scale} * totals.drawn_coarsely)};
  }

  std::uint64_t step_key(std::size_t attempt) const {
    return mix(states_[attempt].key + step_ * kGoldenRatio);
  }
  /// A walker's hash must not depend on its place in the cohort, so its key cancels its label.
  void set_label_keys(std::size_t attempt) {
    for (const std::uint64_t label : {2 * attempt, 2 * attempt + 1}) {
      label_keys_[label] = step_key(attempt) ^ label << Walker::kStateBits;
    }
  }

  void hop_groups(std::size_t place, std::span<const Visit> groups,
                  const SamplerBlock& block) override {
    const State& state = states_[place];
    Attempt& attempt = attempts_[place];
    const Cut cut{.key = ~step_key(place),
                  .attempt = static_cast<std::uint32_t>(place),
                  .whole_mass = attempt.effort.walker_mass(),
                  .fine_mass = state.fine_mass,
                  .allowance = state.grouping.allowance(),
                  .launch = state.grouping.launched()};
    Workspace& space = context_.workspaces.mine();
    Buffer<Visit>& heavy = space.visits;
    heavy.clear();
    hop_light_groups(setting(block), groups, cut, space.numbers, attempt.channel, heavy,
                     attempt.totals);
    for (const Visit& group : heavy) split_evenly(block, group, attempt);
  }

  std::uint32_t step_ = 0;
  std::vector<State> states_;  // by attempt
  WalkerLog log_;
  std::vector<WalkerLog::Vertices> visited_;  // by attempt, once the walks have ended
  std::vector<std::uint64_t> label_keys_;
  Channel* singles_ = nullptr;
  std::size_t singles_gone_ = 0;
  std::size_t singles_arrived_ = 0;  // they overwrite those that are gone
};

}  // namespace

std::unique_ptr<Estimator> make_walk_estimator(Context& context) {
  return std::make_unique<WalkEstimator>(context);
}

}  // namespace graphbsp::ppr
