// A graph's sizes, from which a run is planned.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "graphbsp/core/footprint.hpp"
#include "graphbsp/graph/adjacency.hpp"
#include "graphbsp/graph/placement.hpp"

namespace graphbsp {

/// The same on every rank, and at every rank count.
struct GraphFacts {
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;  // as stored: an undirected edge is two, unless it is a loop
  std::uint64_t repeats_merged = 0;
  std::uint64_t dead_ends = 0;
  bool undirected = false;  // every edge has its reverse, of the same weight
  WeightWidth weights = WeightWidth::kNone;
  /// Of a thousand edges, about so many leave their block of ids. Only those can cross ranks.
  std::uint32_t far_per_mille = 1000;
  bool in_edges_stored = false;  // in the prepared graph that it was opened from

  bool weighted() const { return weights != WeightWidth::kNone; }
  /// As road networks have.
  bool has_low_degree() const { return edges < 5 * vertices; }
};

/// The sizes that decide what a rank needs, known before the edges are laid out.
struct GraphShare {
  GraphFacts graph;            // edges may still include repeats
  int ranks = 1;               // that share one copy of the graph
  std::uint64_t vertices = 0;  // on the rank
  std::uint64_t edges = 0;     // that leave them
  bool wide_ids = false;
  std::uint64_t in_edges = edges;  // that lead to them
  /// The out-edges of its hubs: the vertices of the highest degree, one for each thread. For
  /// structures that hold a whole row at a time.
  std::uint64_t hub_edges = 0;
  std::uint64_t hub_in_edges = 0;
  /// Of all names of the graph, with a NUL each; 0 where the ids are numbers.
  std::uint64_t name_bytes = 0;
  /// Where the edges would be. A plan asks for the footprint in both places.
  Residence residence = Residence::kMemory;
  /// How many such copies share a job's rows.
  int teams = 1;
};

/// What a rank's run of Names takes.
std::uint64_t name_run_bytes(const GraphShare& share);

/// The edges that leave and enter each shard.
struct ShardEdges {
  std::vector<std::uint64_t> out = std::vector<std::uint64_t>(kShards);
  std::vector<std::uint64_t> in = std::vector<std::uint64_t>(kShards);

  /// Their sums, which are a ShardTable's `load`.
  std::vector<std::uint64_t> ends() const;
};

/// Every rank's share. `whole` has the rank count and what holds for the whole graph.
std::vector<GraphShare> shares_by_rank(const GraphShare& whole, const ShardTable& shards,
                                       const ShardEdges& edges);

/// One of the ranks that may need the most, with the stages by which its graph is loaded. A stage's
/// footprint has all that the rank holds then.
struct RankNeeds {
  GraphShare share;
  std::vector<Footprint> counting{};  // until its sizes are known, and the plan is made
  std::vector<Footprint> building{};  // from then on
};

/// All that a plan must know of a graph. Its GraphShare base holds each size's maximum over the
/// ranks.
struct GraphSizes : GraphShare {
  /// From every rank's share.
  explicit GraphSizes(std::span<const GraphShare> shares);

  /// The ranks that have the most of something. A hub's rank has few vertices, so no rank may have
  /// the most of everything.
  std::vector<RankNeeds> fullest;
  /// The out-edges can be read from the input file, so on disk they take no scratch.
  bool edges_in_place = false;
  /// The memory did not suffice to count the vertices, and their number is an estimate.
  bool estimated = false;
  std::uint64_t longest_name = 0;
  /// The sizes if the same ranks loaded a copy for each team of `team_size`.
  std::function<GraphSizes(int team_size)> in_teams_of;
};

}  // namespace graphbsp
