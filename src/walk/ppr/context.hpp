// What the parts of the PPR engine share.
#pragma once

#include <span>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/stash.hpp"
#include "graphbsp/walk/edge_sampler.hpp"
#include "graphbsp/walk/ppr_engine.hpp"
#include "src/walk/ppr/post.hpp"
#include "src/walk/ppr/sieve.hpp"
#include "src/walk/ppr/tally.hpp"
#include "src/walk/ppr/visit_log.hpp"

namespace graphbsp::ppr {

/// One row while it is computed. Every rank has a copy, for the vertices that it owns.
struct Source {
  std::size_t row = 0;
  std::span<const Seed> seeds;
  int owner = 0;  // the rank that its tallies are reduced onto
  Mailbox mail;
  VisitLog visits;
};

/// A thread's buffers. None holds anything from one source to the next.
struct Workspace {
  Tally tally;
  Sieve sieve;
  Buffer<Word> scores;
  Buffer<Word> letter;
  Buffer<Word> received;
  Buffer<std::uint32_t> numbers;
  Buffer<Word> visits;
  EdgeSampler::Space edges;
};

struct Context {
  Context(Run& run, PprOptions options)
      : run(run),
        graph(run.graph()),
        options(std::move(options)),
        sampler(graph.out_edges()),
        post(graph) {}

  /// Parks the log if memory is better spent on more walkers.
  void relieve(VisitLog& log) {
    if (!sampler.at_hand() || memory::available() < memory::budget() / 8) log.park(stash);
  }

  Run& run;
  const Graph& graph;
  PprOptions options;
  EdgeSampler sampler;
  Post post;
  Stash stash{memory::budget() / 4};
  PerThread<Workspace> workspaces;
};

}  // namespace graphbsp::ppr
