// Judging a row, and choosing its next effort.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "src/ppr/effort/ladder.hpp"
#include "src/ppr/effort/promise.hpp"

namespace graphbsp::ppr {
namespace {

constexpr Promise kUsual{.top = 100, .precision = 0.95, .aim = 0.95};

RowEvidence evidence(const std::vector<Estimate>& estimates, double blind_spot = 0) {
  return {.estimates = estimates,
          .shared_error = 0,
          .blind_spot = blind_spot,
          .negligible = 1e-6,
          .seems_whole = false};
}

/// Scores that fall like those of a social graph, each with the same relative error.
std::vector<Estimate> falling(std::size_t count, float relative_error) {
  std::vector<Estimate> estimates;
  for (std::size_t place = 1; place <= count; ++place) {
    estimates.push_back({1.0F / place, relative_error / place, 0});
  }
  return estimates;
}

TEST(Promise, TheNormalTailIsClose) {
  for (int tenths = -60; tenths <= 60; ++tenths) {
    EXPECT_NEAR(normal_tail(tenths / 10.0F), std::erfc(tenths / 10.0 / std::sqrt(2)) / 2, 3e-4);
  }
}

TEST(Promise, TheExpectedShareIsThatOfNoisyRows) {
  std::mt19937_64 random(1);
  for (const float relative_error : {0.05F, 0.2F}) {
    constexpr int kRows = 300;
    double expected = 0;
    double right = 0;
    for (int row = 0; row < kRows; ++row) {
      std::vector<std::pair<float, float>> noisy;  // and the true score
      for (const Estimate& truth : falling(300, relative_error)) {
        noisy.emplace_back(std::normal_distribution(truth.score, truth.error)(random), truth.score);
      }
      std::sort(noisy.rbegin(), noisy.rend());
      std::vector<Estimate> estimates;
      for (const auto& [score, truth] : noisy) {
        estimates.push_back({score, relative_error * truth, 0});
        right += estimates.size() <= 100 && truth >= tie_bound(0.95) / 100 ? 0.01 : 0;
      }
      expected += kUsual.expected_share(evidence(estimates));
    }
    EXPECT_NEAR(expected / kRows, right / kRows, 0.012);
  }
}

TEST(Promise, TheExcessIsWhatMakesTheRowPass) {
  EXPECT_EQ(kUsual.judge(evidence(falling(200, 0.02F))).excess, 1);
  const double excess = kUsual.judge(evidence(falling(200, 0.2F))).excess;
  EXPECT_GT(excess, 2);
  EXPECT_EQ(kUsual.judge(evidence(falling(200, static_cast<float>(0.199 / excess)))).excess, 1);
}

TEST(Promise, ExactTiesAreRight) {
  const Verdict verdict = kUsual.judge(evidence(std::vector<Estimate>(200, {0.01F, 0, 0}), 0.01F));
  EXPECT_EQ(verdict.excess, 1);
  EXPECT_NEAR(verdict.share, 1, 1e-4);
}

TEST(Promise, AShortRowPassesOnlyIfNothingCanHide) {
  EXPECT_EQ(kUsual.judge(evidence(falling(10, 0), 1e-7)).excess, 1);
  const Verdict blind = kUsual.judge(evidence(falling(10, 0), 1e-4));
  EXPECT_GE(blind.excess, 10);
  EXPECT_NEAR(blind.share, 0.1, 1e-9);
}

TEST(Promise, OverlookedVerticesLowerTheShare) {
  std::vector<Estimate> estimates = falling(200, 0.01F);
  for (std::size_t i = 50; i < estimates.size(); ++i) estimates[i].overlooked = 1;
  EXPECT_NEAR(kUsual.expected_share(evidence(estimates)), 0.75, 0.02);
}

// Its one entry is wrong in a few rows of 100, which the mean allows and the rule for rows does
// not.
TEST(Promise, ATopOfOneMustBeNearlyCertain) {
  const Promise one{.top = 1, .precision = 0.9, .aim = 0.9};
  const Verdict verdict = one.judge(evidence({{1.15F, 0.06F, 0}, {1, 0.06F, 0}}));
  EXPECT_GT(verdict.share, 0.9);
  EXPECT_GT(verdict.excess, 1);
}

constexpr GraphFacts kLarge{.vertices = 10'000'000, .edges = 200'000'000};

Ladder ladder_for(const PprOptions& options, const GraphFacts& graph = kLarge) {
  return {options.settled(), graph, {}};
}

TEST(Ladder, StartsWithTheCheaperMethod) {
  const GraphFacts small{.vertices = 3000, .edges = 10000};
  EXPECT_EQ(ladder_for({}).first().method, PprMethod::kWalks);
  EXPECT_LT(ladder_for({}).first().walks, PprOptions::kUsualWalks);
  EXPECT_EQ(ladder_for({}, small).first().method, PprMethod::kExact);
  EXPECT_EQ(ladder_for({.top = kLarge.vertices}).first().method, PprMethod::kExact);
  EXPECT_EQ(ladder_for({.method = PprMethod::kPush}, small).first().method, PprMethod::kPush);
  EXPECT_TRUE(ladder_for({.walks = 7}).first().final);
}

TEST(Ladder, EndsAtTheSolverHavingSpentAboutAsMuch) {
  for (const PprMethod method : {PprMethod::kAuto, PprMethod::kPush}) {
    for (const double excess : {1.25, 4.0, 1000.0}) {
      const Ladder ladder = ladder_for({.method = method});
      double spent = 0;
      Effort effort = ladder.first();
      for (int rung = 0; effort.method != PprMethod::kExact; ++rung) {
        ASSERT_LT(rung, 20);
        EXPECT_LE(effort.hops, ladder.largest().hops);
        spent += ladder.cost(effort);
        effort = ladder.next({{0, effort}, excess, 0, effort.hops, 0, 1});
      }
      EXPECT_LT(spent, 2 * ladder.cost(effort));
    }
  }
}

TEST(Ladder, GoesOnFromEarlierWalksUnlessTheyWereCutFine) {
  const Ladder ladder = ladder_for({});
  const Effort& first = ladder.first();
  const auto next = [&](double fineness) {
    return ladder.next({{0, first}, 1.25, 0, first.hops, 0, fineness});
  };
  EXPECT_EQ(next(1).earlier_walks, first.walks);
  EXPECT_GT(next(1).walks, first.walks);
  EXPECT_EQ(next(0.01).earlier_walks, 0U);
}

}  // namespace
}  // namespace graphbsp::ppr
