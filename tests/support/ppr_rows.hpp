// Rows of the PPR engine, on every rank, for tests that call it as a library.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "graphbsp/walk/ppr_engine.hpp"
#include "tests/support/ppr_oracle.hpp"

namespace graphbsp::testing {

using Row = std::vector<std::pair<std::int64_t, float>>;

/// These three are collective.
VertexNumber number_of(const Graph& graph, std::int64_t id);
Starts starts_of(const Graph& graph, const std::vector<Scores>& sets);
/// If `precision` is set, it gets the rows' estimates.
std::vector<Row> rank_sets(const Graph& graph, const std::vector<Scores>& sets,
                           const PprOptions& options, std::uint64_t seed = 0,
                           std::vector<float>* precision = nullptr);

/// The targets of the first edges, each as a set of its own.
std::vector<Scores> some_sources(const TestEdges& edges, std::size_t count);

}  // namespace graphbsp::testing
