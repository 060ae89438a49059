// What the stages of the PPR engine share.
#pragma once

#include <span>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/stash.hpp"
#include "graphbsp/vertex/engine.hpp"
#include "graphbsp/walk/ppr_engine.hpp"
#include "src/ppr/effort/effort.hpp"
#include "src/ppr/schedule/router.hpp"
#include "src/ppr/tally/counting_filter.hpp"
#include "src/ppr/tally/earlier_walks.hpp"
#include "src/ppr/tally/tally.hpp"
#include "src/ppr/tally/visit_log.hpp"
#include "src/walk/edge_sampler.hpp"

namespace graphbsp::ppr {

/// One try at a row, with a given effort. Every rank has a copy, for the vertices that it owns.
struct Attempt {
  std::size_t row = 0;
  Effort effort;
  std::span<const Seed> seeds;
  int owner = 0;  // the rank that its tallies are reduced onto
  Channel channel;
  /// While walkers move, those of its groups. From the tally on, one for each vertex with a score.
  VisitLog<Visit> visits;
  Totals totals;
};

/// A thread's buffers. None holds anything from one attempt to the next.
struct Workspace {
  Tally tally;
  CountingFilter counting_filter;
  Buffer<Visit> most_visited;
  Buffer<VertexNumber> visited;
  Buffer<Visit> visits;
  Buffer<VisitSum> sums;
  Buffer<std::uint32_t> numbers;
  Buffer<std::uint64_t> keys;
  Channel message;
  Channel received;
  EdgeSampler::Space edges;
};

struct Context {
  /// `options` are settled.
  Context(Run& run, PprOptions options)
      : run(run), graph(run.graph()), options(std::move(options)), layouts(graph), router(graph) {}

  /// Parks the log if memory is better spent on more walkers.
  template <class Record>
  void spill_if_short(VisitLog<Record>& log) {
    if (sampler == nullptr) return;
    if (!sampler->in_memory() || memory::available() < memory::budget() / 8) log.park(stash);
  }

  Run& run;
  const Graph& graph;
  PprOptions options;
  VertexEngine layouts;
  const EdgeSampler* sampler = nullptr;  // null where every source goes to the solver
  Router router;
  Stash stash;
  EarlierWalks earlier_walks;
  PerThread<Workspace> workspaces;
};

}  // namespace graphbsp::ppr
