// Finds each lane's best scores without taking the lanes apart.
//
// A first scan deals the vertices into bins, and keeps each bin's best score for each lane. The Nth
// best of those is a threshold that at least N vertices reach, and a second scan collects them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/ppr/reduce/candidate.hpp"
#include "src/ppr/solve/iteration.hpp"

namespace graphbsp::ppr {

template <class Real, std::size_t kWidth>
class Readout {
  using Scores = Lanes<Real, kWidth>;
  using Sums = Lanes<double, kWidth>;
  using Grid = GridSum<kWidth>;

 public:
  Readout(const SolverSetting& setting, const Iteration<Real, kWidth>& iteration)
      : setting_(setting), iteration_(iteration) {}

  /// Collective.
  void read(const Factors& factors, bool upper_estimates, std::span<Reading> readings) {
    std::size_t most_needed = 0;
    for (const Reading& reading : readings) most_needed = std::max(most_needed, reading.needed);
    // With many more bins than that, few of the best share one. Where a good part of the vertices
    // is needed, all are taken.
    constexpr std::size_t kBinsPerNeeded = 2;
    const std::size_t bins = std::bit_ceil(kBinsPerNeeded * most_needed);
    const bool takes_all =
        bins > std::min<std::size_t>(setting_.graph.local_count() / 2, Solver::kMostBins);
    for (std::size_t lane = 0; lane < readings.size(); ++lane) {
      error_per_change_[lane] =
          iteration_.convergence(lane).error_per_change(iteration_.takes_turns() ? 2 : 1);
      margin_per_change_.set(lane, upper_estimates ? error_per_change_[lane] : 0);
    }
    survey(factors, takes_all ? 1 : bins);

    const Sums totals = total_.take(setting_.graph.comm());
    const Sums unsettled = unsettled_.take(setting_.graph.comm());
    Scores thresholds = Scores::all(HUGE_VAL);
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      totals_[lane] = std::min(totals[lane], Grid::kExactUpTo);
      if (lane >= readings.size() || readings[lane].needed == 0) continue;
      const double moving = std::min(unsettled[lane], 1.0) / totals_[lane];
      readings[lane].unsettled =
          static_cast<Mass>(std::min(moving * error_per_change_[lane], 1.0) * kWholeMass);
      thresholds.set(lane, takes_all ? 0 : threshold_for(lane, readings[lane].needed));
    }
    collect(factors, thresholds, readings);
  }

  double score(std::size_t lane, Vertex vertex) const {
    return std::max<double>(0, iteration_.newest(vertex)[lane]) * iteration_.unit(vertex) /
           totals_[lane];
  }

 private:
  /// A change of up to this share of a score is the slow drift that deviations account for. More is
  /// mass on the move, which may yet turn up anywhere.
  static constexpr Real kDrift = 0.25;

  struct Space {
    Buffer<Scores> bins;
    std::array<Buffer<Visit>, kWidth> found;
  };

  /// Calls `scan(space, for_each_vertex)` on many threads, for ranges of the reached vertices.
  void scan_reached(auto scan) {
    const auto range = [&](std::size_t begin, std::size_t end) {
      with_wide_vectors([&] {
        scan(spaces_.mine(), [&](auto visit) {
          setting_.reach.vertices().for_each([&](std::uint32_t row) { visit(Vertex{row}); },
                                             begin / 64, Bitset::words_for(end));
        });
      });
    };
    parallel_ranges(setting_.graph.local_count(), kVertexGrain / 4, range);
  }

  /// The stored values, and what they may still rise by.
  Scores estimate_of(Vertex vertex) const {
    const Scores& newest = iteration_.newest(vertex);
    return max(newest, {}) + max(newest - iteration_.earlier(vertex), {}) * margin_per_change_;
  }

  void survey(const Factors& factors, std::size_t bins) {
    spaces_.for_each([&](Space& space) { space.bins.assign(bins, {}); });
    const Scores ranked_from = Scores::all(factors.least_score() * Grid::kExactUpTo);
    scan_reached([&](Space& space, auto for_each_vertex) {
      Sums total{};
      Sums unsettled{};
      for_each_vertex([&](Vertex vertex) {
        const auto unit = static_cast<Real>(iteration_.unit(vertex));
        const Scores newest = iteration_.newest(vertex) * unit;
        const Scores y = max(newest, {});
        Grid::add(total, y);
        Grid::add(unsettled, max(abs(newest - iteration_.earlier(vertex) * unit) - y * kDrift, {}));
        const Scores estimate = estimate_of(vertex) * unit;
        Scores& bin = space.bins[raw(vertex) & (bins - 1)];
        bin = max(bin, if_above(estimate, ranked_from,
                                estimate * static_cast<Real>(factors[vertex]), {}));
      });
      total_.add(total);
      unsettled_.add(unsettled);
    });
  }

  Real threshold_for(std::size_t lane, std::size_t needed) {
    bin_scores_.assign(spaces_[0].bins.size(), 0);
    spaces_.for_each([&](const Space& space) {
      for (std::size_t bin = 0; bin < bin_scores_.size(); ++bin) {
        bin_scores_[bin] = std::max(bin_scores_[bin], space.bins[bin][lane]);
      }
    });
    std::ranges::nth_element(bin_scores_, bin_scores_.begin() + needed - 1, std::greater());
    // A score just below may round to the same float later, and then ties with it.
    constexpr Real kRoundingMargin = 1 - 1e-6;
    return bin_scores_[needed - 1] * kRoundingMargin;
  }

  Visit visit_of(std::size_t lane, Vertex vertex) const {
    const double change = iteration_.newest(vertex)[lane] - iteration_.earlier(vertex)[lane];
    const double error = change * iteration_.unit(vertex) / totals_[lane] * error_per_change_[lane];
    const double hope = margin_per_change_[lane] > 0 ? std::max(error, 0.0) : 0;
    return {setting_.graph.number(vertex),
            static_cast<float>((score(lane, vertex) + hope) * kWholeMass),
            static_cast<float>(error * kWholeMass)};
  }

  [[gnu::noinline]] void add_found(const Factors& factors, std::size_t lane, Vertex vertex,
                                   std::size_t needed, Buffer<Visit>& found) const {
    constexpr std::size_t kWorthThinning = 1024;
    found.push_back(visit_of(lane, vertex));
    if (found.size() < 2 * needed + kWorthThinning) return;
    keep_best(found, needed, setting_.graph, [&](const Visit& visit) {
      return visit.mass * factors.of(setting_.graph.local(visit.vertex), visit.mass, kWholeMass);
    });
  }

  void collect(const Factors& factors, const Scores& thresholds, std::span<Reading> readings) {
    scan_reached([&](Space& space, auto for_each_vertex) {
      for_each_vertex([&](Vertex vertex) {
        const Real factor = factors[vertex];
        if (factor == 0) return;
        const auto unit = static_cast<Real>(iteration_.unit(vertex));
        std::uint32_t passing = (estimate_of(vertex) * unit * factor).above(thresholds);
        for (; passing != 0; passing &= passing - 1) {
          const int lane = std::countr_zero(passing);
          add_found(factors, lane, vertex, readings[lane].needed, space.found[lane]);
        }
      });
    });
    for (std::size_t lane = 0; lane < readings.size(); ++lane) {
      readings[lane].visits.clear();
      spaces_.for_each([&](Space& space) {
        readings[lane].visits.append(space.found[lane]);
        space.found[lane].clear();
      });
    }
  }

  const SolverSetting& setting_;
  const Iteration<Real, kWidth>& iteration_;
  PerThread<Space> spaces_;
  Buffer<Real> bin_scores_;
  Aggregate<Grid> total_;
  Aggregate<Grid> unsettled_;
  Scores margin_per_change_{};
  std::array<double, kWidth> totals_{};
  std::array<double, kWidth> error_per_change_{};
};

}  // namespace graphbsp::ppr
