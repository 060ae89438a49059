#include "tests/support/ppr_rows.hpp"

#include "graphbsp/comm/exchange.hpp"

namespace graphbsp::testing {

VertexNumber number_of(const Graph& graph, std::int64_t id) {
  const std::optional<Vertex> slot = graph.find(VertexId{id});
  return static_cast<VertexNumber>(graph.comm().min(slot ? raw(graph.number(*slot)) : UINT64_MAX));
}

Starts starts_of(const Graph& graph, const std::vector<Scores>& sets) {
  Starts starts;
  for (const Scores& set : sets) {
    std::vector<Seed> seeds;
    for (const auto& [id, share] : set) seeds.push_back({number_of(graph, id), share});
    starts.add(seeds);
  }
  return starts;
}

std::vector<Row> rank_sets(const Graph& graph, const std::vector<Scores>& sets,
                           const PprOptions& options, std::uint64_t seed,
                           std::vector<float>* precision) {
  Run run(graph, {.seed = seed});
  const RankedRows mine = PprEngine(run, options).rank(starts_of(graph, sets));
  const auto vertices = all_gather<VertexId>(graph.comm(), mine.vertices).records;
  const auto scores = all_gather<float>(graph.comm(), mine.scores).records;
  const auto estimates = all_gather<float>(graph.comm(), mine.precision).records;
  if (precision != nullptr) precision->assign(estimates.begin(), estimates.end());
  std::vector<Row> rows(sets.size());
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    if (vertices[i] != kNoId) rows[i / options.top].emplace_back(raw(vertices[i]), scores[i]);
  }
  return rows;
}

std::vector<Scores> some_sources(const TestEdges& edges, std::size_t count) {
  std::vector<Scores> sets(count);
  for (std::size_t i = 0; i < count; ++i) sets[i] = {{edges[i].target, 1}};
  return sets;
}

}  // namespace graphbsp::testing
