// The tallying stage of Personalized PageRank, against std::map.
#include <gmock/gmock.h>

#include <map>

#include "graphbsp/core/random.hpp"
#include "src/ppr/reduce/candidate.hpp"
#include "src/ppr/tally/counting_filter.hpp"
#include "src/ppr/tally/running_tally.hpp"
#include "src/ppr/tally/tally.hpp"
#include "src/ppr/tally/walker_log.hpp"

namespace graphbsp::ppr {
namespace {

using Sums = std::map<VertexNumber, VisitSum>;

/// A few vertices get many visits, and most get one.
Buffer<Visit> skewed_visits(std::uint64_t seed, std::size_t count) {
  Buffer<Visit> visits;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t popularity = below(random_bits(seed, i), 2U << i % 22);
    const auto vertex = static_cast<VertexNumber>(mix(popularity) % kMaxVertices);
    const auto mass = static_cast<float>(1 + below(random_bits(seed, i, 1), 1 << 20));
    visits.push_back({vertex, mass, i % 3 == 0 ? mass : -mass});
  }
  return visits;
}

Sums sums_of(std::span<const Visit> visits) {
  Sums sums;
  for (const Visit& visit : visits) sums[visit.vertex] += VisitSum::of(visit);
  return sums;
}

Sums sums_of(RunningTally& tally) {
  Sums sums;
  for (std::uint32_t i = 0; i < tally.size(); ++i) sums[tally.vertices().vertex(i)] = tally[i];
  return sums;
}

TEST(RunningTally, SumsMassesAndDeviationsWhileItGrows) {
  const Buffer<Visit> visits = skewed_visits(1, 5000);
  RunningTally tally;
  std::vector<std::uint32_t> entries(1000);
  tally.reset(0);
  for (std::size_t first = 0; first < visits.size(); first += 1000) {
    tally.reserve(tally.size() + 1000);
    tally.add(visits.span().subspan(first, 1000), entries.data());
  }
  EXPECT_EQ(sums_of(tally), sums_of(visits));
  EXPECT_EQ(tally.size(), sums_of(visits).size());
}

TEST(Tally, SumsByVertexEvenWhereItMustMergeOnTheWay) {
  Tally tally;
  for (const std::uint32_t spread : {1U, 50U, 3000U, UINT32_MAX}) {
    Buffer<Visit> visits = skewed_visits(spread, 9000);
    for (Visit& visit : visits) visit.vertex = VertexNumber{raw(visit.vertex) % spread};
    std::vector<VertexNumber> alike(2000);
    for (std::size_t i = 0; i < alike.size(); ++i) alike[i] = visits[3 * i].vertex;
    Sums expected = sums_of(visits);
    for (const VertexNumber vertex : alike) expected[vertex] += {7, -7};

    tally.reset(expected.size());
    tally.add(AttemptVisits{visits, {}, alike, 7});
    Buffer<Visit> tallied;
    VisitSum total = tally.append_to(tallied);
    ASSERT_EQ(tallied.size(), expected.size());
    for (const Visit& visit : tallied) {
      const VisitSum sum = expected.at(visit.vertex);
      EXPECT_EQ(VisitSum::of(visit), VisitSum::of(sum.at(visit.vertex)));
      total += {-sum.mass, -sum.deviation};
    }
    EXPECT_EQ(total, VisitSum{});
  }
}

TEST(VertexTable, FindsItsVerticesAndNoOthers) {
  std::vector<std::uint32_t> vertices(3000);
  for (std::size_t i = 0; i < vertices.size(); ++i) vertices[i] = i << 16;
  std::vector<std::uint32_t> entries(vertices.size());
  VertexTable table;
  table.reset(2000);
  table.add(std::span(vertices).first(2000), entries.data());
  table.find(vertices, entries.data());
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    ASSERT_EQ(entries[i] < table.size(), i < 2000);
    if (i >= 2000) continue;
    EXPECT_EQ(raw(table.vertex(entries[i])), vertices[i]);
  }
}

TEST(CountingFilter, KeepsTheMostVisitedWithAllTheirVisits) {
  constexpr std::size_t kNeeded = 100;
  constexpr Mass kSingle = 1 << 19;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Buffer<Visit> groups = skewed_visits(seed, 10000);
    Sums expected = sums_of(groups);
    std::vector<VertexNumber> singles;
    for (const Visit& visit : skewed_visits(seed + 9, 10000)) {
      expected[visit.vertex] += {kSingle, singles.size() < 4000 ? kSingle : -kSingle};
      singles.push_back(visit.vertex);
    }
    VisitSum total;
    std::vector<std::pair<Mass, VertexNumber>> by_mass;
    for (const auto& [vertex, sum] : expected) {
      total += sum;
      by_mass.emplace_back(-sum.mass, vertex);
    }
    std::sort(by_mass.begin(), by_mass.end());

    Tally tally;
    Buffer<Visit> tallied;
    const AttemptVisits visits{groups, std::span(singles).first(4000),
                               std::span(singles).subspan(4000), kSingle};
    ASSERT_EQ(CountingFilter().tally_the_most_visited(visits, kNeeded, tally, tallied), total);
    const Sums kept = sums_of(tallied);
    EXPECT_LT(kept.size(), expected.size() / 4);
    for (std::size_t i = 0; i < kNeeded; ++i) EXPECT_TRUE(kept.contains(by_mass[i].second));
    for (const auto& [vertex, sum] : kept)
      EXPECT_EQ(sum, VisitSum::of(expected.at(vertex).at(vertex)));
  }
}

TEST(CountingFilter, DeclinesWhereTooManyTie) {
  Buffer<Visit> visits;
  for (std::uint32_t v = 0; v < 20000; ++v) visits.push_back({VertexNumber{v}, 1024, 0});
  Tally tally;
  Buffer<Visit> tallied;
  EXPECT_FALSE(CountingFilter().tally_the_most_visited({visits, {}, {}, 0}, 100, tally, tallied));
}

TEST(WalkerLog, SortsVisitsByAttemptAndSign) {
  constexpr std::uint32_t kAttempts = 5;  // the last has no walker
  std::vector<Walker> walkers;
  std::map<std::uint32_t, std::vector<VertexNumber>> by_label;
  for (std::uint32_t i = 0; i < 3000; ++i) {
    const auto label = static_cast<std::uint32_t>(mix(i / 7) % (kAttempts - 1) * 2 + mix(~i) % 2);
    walkers.push_back({label << Walker::kStateBits | i, VertexNumber{i % 500}});
    by_label[label].push_back(walkers.back().vertex);
  }
  Stash stash;
  WalkerLog log;
  log.begin(kAttempts);
  log.append(std::span(walkers).first(2000));
  log.walkers().park(stash);
  log.append(std::span(walkers).subspan(2000));
  Buffer<VertexNumber> sorted;
  const std::vector<WalkerLog::Vertices> parts = log.sort_into(sorted);
  for (std::uint32_t label = 0; label < 2 * kAttempts; ++label) {
    const auto part = label % 2 == 0 ? parts[label / 2].up : parts[label / 2].down;
    EXPECT_TRUE(std::ranges::is_permutation(part, by_label[label])) << label;
  }
}

TEST(VisitLog, GivesBackWhatItParked) {
  const Buffer<Visit> visits = skewed_visits(2, 60000);
  Stash stash;
  VisitLog<Visit> log;
  log.recent().append(visits.span().first(50000));
  log.park(stash);
  log.recent().append(visits.span().subspan(50000));
  Buffer<Visit> spare;
  EXPECT_EQ(log.size(), visits.size());
  EXPECT_EQ(sums_of(log.view(spare)), sums_of(visits));
}

TEST(CandidateSorter, OrdersByScoreAndThenByTheWholeId) {
  constexpr std::int64_t kWide = INT64_MAX;
  Buffer<Candidate> candidates;
  for (const auto& [id, score] : {std::pair{kWide, 2.0F}, {7, 0}, {kWide - 1, 2}, {9, 3}, {5, 2}}) {
    candidates.push_back({.id = VertexId{id}, .score = score});
  }
  CandidateSorter().sort(candidates, 4);
  std::vector<std::int64_t> ids;
  for (const Candidate& candidate : candidates) ids.push_back(raw(candidate.id));
  EXPECT_THAT(ids, ::testing::ElementsAre(9, 5, kWide - 1, kWide));
}

}  // namespace
}  // namespace graphbsp::ppr
