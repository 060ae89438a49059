// Which ranks form a team, and which rows a team gets.
#include "src/run/teams.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "src/io/result/row_window.hpp"

namespace graphbsp {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

std::vector<int> sizes(const RangeIndex& teams) {
  std::vector<int> all(teams.size());
  for (std::size_t team = 0; team < all.size(); ++team) {
    all[team] = static_cast<int>(teams.end(team) - teams.begin(team));
  }
  return all;
}

std::vector<int> on_nodes(const std::vector<int>& nodes, int needed, int least) {
  return sizes(teams_on_nodes(nodes, needed, least));
}

TEST(Teams, RanksThatAreLeftOverJoinTheLast) {
  EXPECT_THAT(sizes(teams_of(3, 8)), ElementsAre(3, 5));
  EXPECT_THAT(sizes(teams_of(2, 6)), ElementsAre(2, 2, 2));
  EXPECT_THAT(sizes(teams_of(5, 8)), ElementsAre(8));
  EXPECT_EQ(describe(teams_of(3, 8)), "2 teams of at least 3 ranks");
  EXPECT_EQ(describe(teams_of(1, 2)), "2 teams of 1 rank");
}

TEST(Teams, SpanNodesOnlyWhereTheyMust) {
  EXPECT_THAT(on_nodes({8, 8}, 1, 4), ElementsAre(4, 4, 4, 4));
  EXPECT_THAT(on_nodes({6, 6}, 1, 4), ElementsAre(6, 6));
  EXPECT_THAT(on_nodes({2, 2, 1}, 1, 4), ElementsAre(2, 2, 1));
  EXPECT_THAT(on_nodes({8, 8, 8}, 5, 1), ElementsAre(8, 8, 8));
  EXPECT_THAT(on_nodes({2, 2, 4, 1}, 3, 1), ElementsAre(4, 5));
  EXPECT_THAT(on_nodes({4, 4, 4}, 6, 4), ElementsAre(6, 6));
  EXPECT_THAT(on_nodes({4, 4}, 8, 4), ElementsAre(8));
}

/// The team of each row from `first` to before `end`, and -1 for those before.
std::vector<int> deal_all(const RangeIndex& teams, Dealing dealing, std::uint64_t first,
                          std::uint64_t end, std::uint64_t most) {
  std::vector<int> team_of(end, -1);
  while (first < end) {
    const std::uint64_t count = deal_rows(teams, 0, dealing, first, end, most).count;
    std::uint64_t dealt = 0;
    for (int team = 0; team < static_cast<int>(teams.size()); ++team) {
      const RowWindow window =
          deal_rows(teams, static_cast<int>(teams.end(team)) - 1, dealing, first, end, most);
      EXPECT_EQ(window.count, count);
      EXPECT_LE(window.rows.size(), most);
      for (const std::uint64_t row : window.rows) {
        EXPECT_LT(row - first, count);
        EXPECT_EQ(std::exchange(team_of.at(row), team), -1);
      }
      dealt += window.rows.size();
    }
    EXPECT_EQ(dealt, count);
    EXPECT_GT(count, 0);
    first += std::max<std::uint64_t>(count, 1);
  }
  return team_of;
}

TEST(Dealing, GivesEachRowToOneTeamAndNoTeamMoreThanItAsksFor) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const int ranks = 1 + static_cast<int>(random() % 20);
    const RangeIndex teams = teams_of(1 + static_cast<int>(random() % ranks), ranks);
    const std::uint64_t first = random() % 100;
    const std::uint64_t end = first + random() % 300;
    const std::vector<int> team_of = deal_all(
        teams, trial % 2 == 0 ? Dealing::kRuns : Dealing::kScattered, first, end, 1 + random() % 9);
    EXPECT_THAT(std::vector(team_of.begin() + first, team_of.end()), Each(::testing::Ge(0)));
  }
}

TEST(Dealing, EvensOutSortedAndPeriodicCosts) {
  constexpr std::uint64_t kRows = 20000;
  const RangeIndex teams = teams_of(4, 66);
  const std::vector<int> team_of = deal_all(teams, Dealing::kScattered, 0, kRows, 500);
  const std::vector<std::function<double(std::uint64_t)>> costs{
      [](std::uint64_t row) { return 1 / std::sqrt(row + 1.0); },
      [](std::uint64_t row) { return row < kRows / 20 ? 100 : 1; },
      [](std::uint64_t row) { return row % 16 == 0 ? 100 : 1; },
      [](std::uint64_t row) { return row % 66 < 4 ? 100 : 1; }};
  for (const auto& cost : costs) {
    std::vector<double> work(teams.size());
    for (std::uint64_t row = 0; row < kRows; ++row) work[team_of[row]] += cost(row);
    const double mean_per_rank = std::reduce(work.begin(), work.end()) / 66;
    for (std::size_t team = 0; team < work.size(); ++team) {
      EXPECT_LT(work[team] / sizes(teams)[team], 1.15 * mean_per_rank);
    }
  }
}

}  // namespace
}  // namespace graphbsp
