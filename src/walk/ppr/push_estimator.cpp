// Forward push, in rounds: every vertex whose residual has reached epsilon times its out-degree
// passes it on. What reaches a dead end goes back to the start.
//
// A score counts all mass that has arrived, pushed on or not. It is never above the exact one.
#include <cmath>

#include "src/walk/ppr/estimator.hpp"

namespace graphbsp::ppr {
namespace {

/// A dead end has no degree to set its bar; this share of epsilon ends the returns to the start.
constexpr double kDeadEndBar = 1.0 / 64;

class PushEstimator final : public Estimator {
 public:
  using Estimator::Estimator;

  void begin(std::span<Source> sources, Mailbox& /*spare*/) override {
    adopt(sources);
    states_.resize(sources.size());
    for (std::size_t source = 0; source < sources.size(); ++source) {
      states_[source].arrived.reset(usual_entries_);
      states_[source].entries.clear();
      place_at_seeds(sources[source], start_mass_);
    }
  }

  void count(Buffer<std::uint64_t>& census) override {
    std::uint64_t pushing = 0;
    for (std::size_t source = 0; source < sources_.size(); ++source) {
      census.push_back(sources_[source].mail.words.empty() ? 0 : take_in(source));
      pushing += departures_[source].groups.size();
    }
    census.push_back(pushing);
  }

  bool plan(std::span<const std::uint64_t> census) override {
    bool moving = census.back() > 0;
    for (std::size_t source = 0; source < sources_.size(); ++source) {
      order_by_block(departures_[source].groups);
      if (census[source] == 0) continue;
      place_at_seeds(sources_[source], census[source] * onward_);
      moving = true;
    }
    return moving;
  }

  Mass tally(std::size_t source, std::size_t /*needed*/, Buffer<Word>& scores) override {
    const Tally& arrived = states_[source].arrived;
    arrived.append_to(scores);
    usual_entries_ = (7 * usual_entries_ + arrived.size()) / 8;
    const bool is_owner = sources_[source].owner == context_.graph.comm().rank();
    return is_owner ? std::llround(start_mass_ / context_.options.restart) : 0;
  }

 private:
  struct Entry {
    Mass pushed;
    float bar;  // for the residual
    bool dead_end;
  };
  struct State {
    Tally arrived;
    Buffer<Entry> entries;
  };

  /// Lists the vertices that push next. Returns the mass that dead ends give back.
  Mass take_in(std::size_t source) {
    auto& [arrived, entries] = states_[source];
    Buffer<Word>& arrivals = sources_[source].mail.words;
    Buffer<std::uint32_t>& touched = context_.workspaces.mine().numbers;
    touched.resize(arrivals.size());
    arrived.reserve(
        std::min<std::size_t>(arrived.size() + arrivals.size(), context_.graph.local_count()));
    arrived.add(arrivals, touched.data());
    arrivals.clear();
    look_up_bars(arrived, entries);

    Mass returned = 0;
    for (const std::uint32_t index : touched) {
      Entry& entry = entries[index];
      const Mass residual = arrived.mass(index) - entry.pushed;
      if (static_cast<float>(residual) < entry.bar) continue;
      if (!entry.dead_end) {
        departures_[source].groups.push_back(make_visit(arrived.vertex(index), residual));
      } else if (is_whole_start(source, arrived.vertex(index))) {
        arrived.mass(index) = std::llround(start_mass_ / context_.options.restart);
      } else {
        returned += residual;
      }
      entry.pushed = arrived.mass(index);
    }
    return returned;
  }

  bool is_whole_start(std::size_t source, std::uint32_t vertex) const {
    return sources_[source].seeds.size() == 1 && raw(sources_[source].seeds[0].vertex) == vertex;
  }

  void look_up_bars(const Tally& arrived, Buffer<Entry>& entries) const {
    const EdgeSampler& sampler = context_.sampler;
    const std::uint32_t* const offsets = sampler.edges().arrays().offsets.data();
    const std::uint32_t first = context_.graph.first_number();
    const std::uint32_t known = entries.size();
    entries.resize(arrived.size());
    const auto fetch = [&](std::size_t i) {
      prefetch_offsets(offsets, arrived.vertex(known + i) - first);
    };
    with_prefetch(arrived.size() - known, fetch, [&](std::size_t i) {
      const std::uint32_t index = known + i;
      const std::uint32_t row = arrived.vertex(index) - first;
      const double degree = offsets[row + 1] - offsets[row];
      const bool dead_end = sampler.weighted() ? sampler.out_weight(row) == 0 : degree == 0;
      const double bar = bar_per_edge_ * std::max(degree, kDeadEndBar);
      entries[index] = {0, static_cast<float>(std::max(bar, 1.0)), dead_end};
    });
  }

  void spread(std::size_t source, std::span<const Word> groups,
              const SamplerBlock& block) override {
    const std::uint32_t first = context_.graph.first_number();
    const auto row = [&](std::size_t i) { return vertex_of(groups[i]) - first; };
    with_prefetch(
        groups.size(), [&](std::size_t i) { prefetch(block.neighbors + block.begin(row(i))); },
        [&](std::size_t i) {
          split_evenly(block, row(i), mass_of(groups[i]) * onward_, sources_[source].mail.words);
        });
  }

  const double onward_ = 1 - context_.options.restart;
  const double start_mass_ = start_mass(context_.options);
  const double bar_per_edge_ = context_.options.epsilon * start_mass_;
  std::vector<State> states_;
  std::size_t usual_entries_ = 0;  // spares a table most of its growing
};

}  // namespace

std::unique_ptr<Estimator> make_push_estimator(Context& context) {
  return std::make_unique<PushEstimator>(context);
}

}  // namespace graphbsp::ppr
