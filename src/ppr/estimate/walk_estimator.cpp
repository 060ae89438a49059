// Random walks. A walk ends at a restart or a dead end, and scores are shares of all visits, so no
// walker ever travels home. Walkers go in groups at first and singly later: see grouping.hpp.
#include "graphbsp/core/random.hpp"
#include "graphbsp/core/sort.hpp"
#include "src/ppr/estimate/estimator.hpp"
#include "src/ppr/estimate/grouping.hpp"
#include "src/ppr/estimate/hops.hpp"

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
    grouped_.clear();
    label_keys_.resize(2 * attempts.size());
    for (Attempt& attempt : attempts) {
      std::uint64_t key = context_.run.seed();
      for (const Seed& seed : attempt.seeds) key = random_bits(key, raw(seed.vertex));
      grouped_.push_back(states_.size());
      states_.push_back({Grouping(attempt.effort.walks, context_.options.refine), key});
      place_at_seeds(attempt, attempt.effort.start_mass());
    }
  }

  void count(Buffer<std::uint64_t>& counts) override {
    counts.push_back(singles().size());
    log_singles();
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
      }
      counts.append({{arrivals.size(), groups.size(), static_cast<std::uint64_t>(mass)}});
      channel.bytes.clear();
      if (!sampler_.at_hand()) channel.bytes = {};
    }
    for (Attempt& attempt : attempts_) context_.relieve(attempt.visits);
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
    for (std::uint64_t label = 0; label < label_keys_.size(); label += 2) {
      State& state = states_[label / 2];
      state.step_key = mix(state.key + step_ * kGoldenRatio);
      // A walker's hash must not depend on its place in the cohort: these cancel its label.
      label_keys_[label] = state.step_key ^ label << Walker::kStateBits;
      label_keys_[label + 1] = state.step_key ^ (label + 1) << Walker::kStateBits;
    }
    // As a key, a walker has its vertex in the high half.
    if (!sampler_.at_hand()) sort_keys(singles_->records<std::uint64_t>());
    singles_gone_ = singles_arrived_ = 0;
    ++step_;
    return moving;
  }

  void hop(const SamplerBlock& block) override {
    if (!grouped_.empty()) Estimator::hop(block);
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
    if (!grouped_.empty()) {
      std::erase_if(grouped_, [&](std::uint32_t attempt) {
        if (!states_[attempt].grouping.launched()) return false;
        singles.append(attempts_[attempt].channel.bytes);
        // Younger cohorts get this memory while it is still in the cache.
        attempts_[attempt].channel.bytes = {};
        departures_[attempt] = {};
        return true;
      });
      Estimator::send();
    }
    context_.router.scatter<Walker>(*singles_);
    if (!sampler_.at_hand() || singles.size() < singles.capacity() / 8) singles.shrink_to_fit();
  }

  void tally(std::size_t place, std::size_t needed, Buffer<Visit>& scores) override {
    Workspace& space = context_.workspaces.mine();
    Attempt& attempt = attempts_[place];
    VisitLog& log = attempt.visits;
    const std::span<const Visit> visits = log.view(space.visits);
    std::optional<VisitSum> filtered;
    // With more visits than this, they repeat often enough for a whole tally to pay.
    if (visits.size() < context_.graph.local_count() / 2) {
      const auto expected = attempt.effort.start_mass() / context_.options.restart;
      filtered = space.counting_filter.tally_the_most_visited(
          visits, needed, static_cast<Mass>(expected), space.tally);
    }
    if (!filtered) {
      space.tally.reset(most_distinct(visits.size()));
      space.tally.add(visits);
    }
    const VisitSum tallied = space.tally.append_to(scores);
    attempt.totals.visits = filtered.value_or(tallied);
    // The refiner needs every visit, and a whole tally is their shorter form.
    if (!context_.options.refine || !filtered) log.clear();
    if (context_.options.refine && !filtered) log.recent().append(scores);
    context_.relieve(log);

    const State& state = states_[place];
    attempt.totals.random_hops += state.single_hops;
    attempt.totals.drawn += state.single_hops * static_cast<Mass>(state.fine_mass);
    attempt.totals.drawn_coarsely +=
        state.single_hops * static_cast<Mass>(state.fine_mass * state.grouping.fineness());
  }

  std::uint32_t lowest_waiting_row() const override {
    const std::uint32_t lowest = grouped_.empty() ? kNoRow : Estimator::lowest_waiting_row();
    if (singles_gone_ == singles().size()) return lowest;
    return std::min(lowest, row_of(singles()[singles_gone_].vertex));
  }

  std::uint64_t waiting() const override { return Estimator::waiting() + singles().size(); }

 private:
  struct State {
    Grouping grouping;
    std::uint64_t key;
    std::uint64_t step_key = 0;
    float fine_mass = 0;  // of a single walker, once they are launched
    std::uint64_t single_hops = 0;
  };

  std::span<Walker> singles() const { return singles_->records<Walker>(); }
  HopSetting setting(const SamplerBlock& block) const {
    return {block, context_.graph.first_number(), damping_};
  }
  std::size_t most_distinct(std::size_t visits) const {
    return std::min<std::size_t>(visits, context_.graph.local_count());
  }

  /// Walkers of one attempt mostly arrive side by side.
  void log_singles() {
    const std::span<const Walker> walkers = singles();
    for (std::size_t begin = 0, end = 0; begin < walkers.size(); begin = end) {
      const std::uint32_t attempt = walkers[begin].attempt();
      while (end < walkers.size() && walkers[end].attempt() == attempt) ++end;
      states_[attempt].single_hops += end - begin;
      Visit* visits = attempts_[attempt].visits.recent().extend(end - begin);
      const float mass = states_[attempt].fine_mass;
      const float deviations[] = {mass, -mass};
      for (const Walker walker : walkers.subspan(begin, end - begin)) {
        *visits++ = {walker.vertex, mass, deviations[walker.deviates_down()]};
      }
    }
  }

  void hop_groups(std::size_t place, std::span<const Visit> groups,
                  const SamplerBlock& block) override {
    const State& state = states_[place];
    Attempt& attempt = attempts_[place];
    const Cut cut{.key = ~state.step_key,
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
  std::vector<State> states_;           // by attempt
  std::vector<std::uint32_t> grouped_;  // the attempts that are not launched yet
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
