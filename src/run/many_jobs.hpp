// Marks a graph that is kept for many jobs. A job that is too small to pay for a layout by itself
// then builds it all the same, so that those after it are quick from the first one on.
#pragma once

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

struct ManyJobs {
  /// Lasts until the graph's layouts are cleared.
  static void expect_on(const Graph& graph) {
    graph.layouts().get<ManyJobs>(0, [] { return ManyJobs{}; });
  }
  static bool are_expected_on(const Graph& graph) { return graph.layouts().has<ManyJobs>(0); }
};

}  // namespace graphbsp
