// Forward push, in rounds: every vertex whose residual has reached epsilon times its out-degree
// passes it on. What reaches a dead end goes back to the start.
//
// A score counts all mass that has arrived, pushed on or not, so it is never above the exact one.
// Its deviation is the part that came through marginal pushes, which a larger epsilon would not
// have made. What a smaller epsilon would add is judged by that.
#include <cmath>

#include "src/ppr/estimate/estimator.hpp"
#include "src/ppr/tally/running_tally.hpp"

namespace graphbsp::ppr {
namespace {

/// A dead end's threshold would be 0, so its mass would go back to the start for ever. It counts as
/// having this degree instead.
constexpr double kDeadEndDegree = 1.0 / 64;
/// A push is marginal if its residual is under this many times its threshold.
constexpr float kMarginal = 4;

class PushEstimator final : public Estimator {
 public:
  using Estimator::Estimator;

  void begin(std::span<Attempt> attempts, Channel& /*shared*/) override {
    adopt(attempts);
    states_.resize(attempts.size());
    for (std::size_t attempt = 0; attempt < attempts.size(); ++attempt) {
      states_[attempt].arrived.reset(usual_entries_);
      states_[attempt].entries.clear();
      place_at_seeds(attempts[attempt], kWholeMass);
    }
  }

  void count(Buffer<std::uint64_t>& counts) override {
    std::uint64_t pushing = 0;
    for (std::size_t attempt = 0; attempt < attempts_.size(); ++attempt) {
      counts.push_back(attempts_[attempt].channel.bytes.empty() ? 0 : take_in(attempt));
      pushing += departures_[attempt].groups.size();
    }
    counts.push_back(pushing);
  }

  bool plan(std::span<const std::uint64_t> counts) override {
    bool moving = counts.back() > 0;
    for (std::size_t attempt = 0; attempt < attempts_.size(); ++attempt) {
      order_by_block(departures_[attempt].groups);
      if (counts[attempt] == 0) continue;
      place_at_seeds(attempts_[attempt], counts[attempt] * damping_);
      moving = true;
    }
    return moving;
  }

  void tally(std::size_t attempt, std::size_t /*needed*/) override {
    Buffer<Visit>& scores = attempts_[attempt].visits.recent();
    auto& [arrived, entries] = states_[attempt];
    Totals& totals = attempts_[attempt].totals;
    totals.visits = arrived.append_to(scores);
    // Even if no push was marginal, each in-edge can still bring epsilon at each further step. The
    // out-degree, which the threshold holds, stands in for the in-degree.
    constexpr double kUsualShareOfThat = 0.15;
    const double steps_left = damping_ / context_.options.restart;
    const auto per_threshold = static_cast<float>(kUsualShareOfThat * steps_left);
    // Over many edges the shares average out, but a single one may bring all that it can.
    const auto by_one_edge =
        static_cast<float>(steps_left * attempts_[attempt].effort.epsilon * kWholeMass);
    for (std::uint32_t i = 0; i < arrived.size(); ++i) {
      scores[i].deviation =
          std::max(scores[i].deviation, per_threshold * entries[i].threshold + by_one_edge);
      if (entries[i].dead_end) totals.returned += static_cast<Mass>(arrived[i].mass * damping_);
      const Mass residual = arrived[i].mass - entries[i].pushed.mass;
      totals.unsettled += static_cast<Mass>(residual * steps_left);
      if (sampler_.weighted())
        totals.largest_residual = std::max(totals.largest_residual, residual);
    }
    usual_entries_ = (7 * usual_entries_ + arrived.size()) / 8;
  }

 private:
  struct Entry {
    VisitSum pushed;
    float threshold;  // for the residual
    bool dead_end;
  };
  struct State {
    RunningTally arrived;
    Buffer<Entry> entries;
  };

  /// Lists the vertices that push next. Returns the mass that dead ends give back.
  Mass take_in(std::size_t place) {
    Attempt& attempt = attempts_[place];
    auto& [arrived, entries] = states_[place];
    const std::span<const Visit> arrivals = attempt.channel.records<Visit>();
    Buffer<std::uint32_t>& touched = context_.workspaces.mine().numbers;
    touched.resize(arrivals.size());
    arrived.reserve(
        std::min<std::size_t>(arrived.size() + arrivals.size(), context_.graph.local_count()));
    arrived.add(arrivals, touched.data());
    attempt.channel.bytes.clear();
    look_up_thresholds(arrived.vertices(), attempt.effort.epsilon * kWholeMass, entries);

    Mass returned = 0;
    for (const std::uint32_t index : touched) {
      Entry& entry = entries[index];
      VisitSum& sum = arrived[index];
      const Mass residual = sum.mass - entry.pushed.mass;
      if (static_cast<float>(residual) < entry.threshold) continue;
      const VertexNumber vertex = arrived.vertices().vertex(index);
      if (!entry.dead_end) {
        const bool marginal = static_cast<float>(residual) < kMarginal * entry.threshold;
        const Mass deviation = marginal ? residual : sum.deviation - entry.pushed.deviation;
        departures_[place].groups.push_back(VisitSum{residual, deviation}.at(vertex));
      } else if (attempt.seeds.size() == 1 && attempt.seeds[0].vertex == vertex) {
        sum.mass = std::llround(kWholeMass / context_.options.restart);  // all would return here
      } else {
        returned += residual;
      }
      entry.pushed = sum;
    }
    return returned;
  }

  void look_up_thresholds(const VertexTable& arrived, double per_edge,
                          Buffer<Entry>& entries) const {
    const std::uint32_t* const offsets = sampler_.edges().arrays().offsets.data();
    const std::uint32_t known = entries.size();
    entries.resize(arrived.size());
    const auto row_at = [&](std::size_t i) { return row_of(arrived.vertex(known + i)); };
    const auto fetch = [&](std::size_t i) { prefetch_offsets(offsets, row_at(i)); };
    with_prefetch(arrived.size() - known, fetch, [&](std::size_t i) {
      const std::uint32_t row = row_at(i);
      const double degree = offsets[row + 1] - offsets[row];
      const bool dead_end = sampler_.weighted() ? sampler_.out_weight(row) == 0 : degree == 0;
      const double threshold = per_edge * std::max(degree, kDeadEndDegree);
      entries[known + i] = {{}, static_cast<float>(std::max(threshold, 1.0)), dead_end};
    });
  }

  void hop_groups(std::size_t attempt, std::span<const Visit> groups,
                  const SamplerBlock& block) override {
    with_prefetch(
        groups.size(),
        [&](std::size_t i) { prefetch(block.neighbors + block.begin(row_of(groups[i].vertex))); },
        [&](std::size_t i) { split_evenly(block, groups[i], attempts_[attempt]); });
  }

  std::vector<State> states_;
  std::size_t usual_entries_ = 0;  // spares a table most of its growing
};

}  // namespace

std::unique_ptr<Estimator> make_push_estimator(Context& context) {
  return std::make_unique<PushEstimator>(context);
}

}  // namespace graphbsp::ppr
