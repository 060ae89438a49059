// Personalized PageRank by plain serial iteration.
#pragma once

#include <cstdint>
#include <map>

#include "tests/support/graphs.hpp"

namespace graphbsp::testing {

using Scores = std::map<std::int64_t, double>;

/// `edges` are effective ones. With `hops`, the shares of the visits in a walk's first hops.
/// Vertices that no walk reaches are absent.
Scores ppr_oracle(const TestEdges& edges, const Scores& start, double restart = 0.15,
                  int hops = 200);

}  // namespace graphbsp::testing
