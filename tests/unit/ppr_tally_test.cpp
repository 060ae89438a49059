// The tallying stage of Personalized PageRank, against std::map.
#include <gmock/gmock.h>

#include <map>

#include "graphbsp/core/random.hpp"
#include "src/ppr/reduce/candidate.hpp"
#include "src/ppr/tally/counting_filter.hpp"
#include "src/ppr/tally/visit_log.hpp"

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

Sums sums_of(Tally& tally) {
  Sums sums;
  for (std::uint32_t i = 0; i < tally.size(); ++i) sums[tally.vertices().vertex(i)] = tally[i];
  return sums;
}

TEST(Tally, SumsMassesAndDeviationsWhileItGrows) {
  const Buffer<Visit> visits = skewed_visits(1, 5000);
  Tally tally;
  tally.reset(0);
  for (std::size_t first = 0; first < visits.size(); first += 1000) {
    tally.reserve(tally.size() + 1000);
    tally.add(visits.span().subspan(first, 1000));
  }
  EXPECT_EQ(sums_of(tally), sums_of(visits));
  EXPECT_EQ(tally.size(), sums_of(visits).size());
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
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Buffer<Visit> visits = skewed_visits(seed, 20000);
    const Sums expected = sums_of(visits);
    VisitSum total;
    std::vector<std::pair<Mass, VertexNumber>> by_mass;
    for (const auto& [vertex, sum] : expected) {
      total += sum;
      by_mass.emplace_back(-sum.mass, vertex);
    }
    std::sort(by_mass.begin(), by_mass.end());

    Tally tally;
    ASSERT_EQ(CountingFilter().tally_the_most_visited(visits, kNeeded, total.mass, tally), total);
    const Sums kept = sums_of(tally);
    EXPECT_LT(kept.size(), expected.size() / 4);
    for (std::size_t i = 0; i < kNeeded; ++i) EXPECT_TRUE(kept.contains(by_mass[i].second));
    for (const auto& [vertex, sum] : kept) EXPECT_EQ(sum, expected.at(vertex));
  }
}

TEST(CountingFilter, DeclinesWhereTooManyTie) {
  Buffer<Visit> visits;
  for (std::uint32_t v = 0; v < 20000; ++v) visits.push_back({VertexNumber{v}, 1024, 0});
  Tally tally;
  EXPECT_FALSE(CountingFilter().tally_the_most_visited(visits, 100, 20000 * 1024, tally));
}

TEST(VisitLog, GivesBackWhatItParked) {
  const Buffer<Visit> visits = skewed_visits(2, 60000);
  Stash stash;
  VisitLog log;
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
