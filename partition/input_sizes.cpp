#include "partition/input_sizes.hpp"

#include <algorithm>
#include <cmath>

#include "graphbsp/core/saturate.hpp"
#include "graphbsp/graph/names.hpp"
#include "graphbsp/partition/detail/route_arcs.hpp"
#include "partition/block_size.hpp"
#include "partition/build_graph.hpp"
#include "partition/copy_to_teams.hpp"
#include "partition/shortage.hpp"

namespace graphbsp {
namespace {

/// The stages from the first byte read to the sorted out-edges.
RankNeeds loading_stages(const InputCounts& counts, const GraphShare& share) {
  const bool as_read = share.ranks == counts.whole.ranks;
  const auto rescaled = [&](std::uint64_t amount) {
    return static_cast<std::uint64_t>(1.0 * amount * counts.whole.ranks / share.ranks);
  };
  const std::uint64_t log_edges = rescaled(counts.log_edges);
  const std::uint64_t log_bytes = rescaled(counts.log_bytes);
  // When planning for another rank count, assume the worst: that each rank's edges have random
  // ends, so that it sees as many distinct words as it can.
  const double all_words = counts.words;
  const double seen = as_read
                          ? counts.words_seen
                          : all_words * (1 - std::pow(1 - 1.0 / share.ranks,
                                                      2.0 * log_edges * share.ranks / all_words));
  const WordCounts words{
      static_cast<std::uint64_t>(seen),
      static_cast<std::uint64_t>(all_words * share.vertices / share.graph.vertices)};
  const double more_names = share.name_bytes > 0 ? std::max(seen / counts.words_seen, 0.1) : 1;
  const Footprint reading{
      .sort_bytes = log_bytes,
      .temporary_bytes = static_cast<std::uint64_t>(more_names * counts.reading_bytes)};

  Footprint numbering = sampling_footprint(log_edges) + numbering_footprint(share, words);
  numbering.fixed_bytes = name_run_bytes(share);
  numbering.sort_bytes = log_bytes;
  // Where there is room, each thread collects ids by itself.
  const std::uint64_t needed = numbering.fixed_bytes + numbering.temporary_bytes;
  const std::uint64_t with_room =
      as_read ? counts.peak_bytes : thread_count() * SparseBitset::table_bytes(words.seen);
  numbering.optional_bytes = saturating_sub(with_room, needed);

  const Footprint built = built_footprint(out_edges_shape(share), share.hub_edges);
  Footprint sorting = Graph::footprint(share);
  sorting.temporary_bytes = built.temporary_bytes;
  sorting.sort_bytes = built.sort_bytes;

  // The log is freed as fast as the sort keys are made, so only the larger of the two counts.
  const std::uint64_t arc_bytes = share.graph.weighted() ? sizeof(WeightedArc) : sizeof(Arc);
  const Footprint placing{
      .fixed_bytes = sorting.fixed_bytes + SparseBitset::table_bytes(words.seen),
      .sort_bytes = std::max(log_bytes, built.sort_bytes),
      .temporary_bytes = routing_footprint(share.ranks, 2 * log_edges, arc_bytes).temporary_bytes +
                         tail_bytes(out_edges_shape(share))};
  return {.share = share, .counting = {reading, numbering}, .building = {placing, sorting}};
}

/// All ranks load the graph as `all` says, and then copy it to the teams.
GraphSizes team_sizes(const InputCounts& counts, const GraphSizes& all, int team_size) {
  GraphSizes sizes(counts.shares(team_size));
  sizes.longest_name = counts.longest_name;
  for (RankNeeds& rank : sizes.fullest) rank.building = {copying_footprint(all, rank.share)};
  const GraphShare share = sizes.fullest.front().share;
  for (const RankNeeds& rank : all.fullest)
    sizes.fullest.push_back({share, rank.counting, rank.building});
  return sizes;
}

}  // namespace

AdjacencyShape out_edges_shape(const GraphShare& share) {
  return {.rows = static_cast<std::uint32_t>(share.vertices),
          .expected_edges = share.edges,
          .weights = share.graph.weights};
}

GraphSizes sizes_of(InputCounts counts, int ranks) {
  GraphSizes sizes(counts.shares(ranks));
  sizes.longest_name = counts.longest_name;
  for (RankNeeds& rank : sizes.fullest) rank = loading_stages(counts, rank.share);
  sizes.in_teams_of = [kept = std::make_shared<const InputCounts>(std::move(counts)),
                       all = sizes](int team_size) { return team_sizes(*kept, all, team_size); };
  return sizes;
}

GraphSizes measure_graph(Communicator& comm, const RawGraph& input, int ranks) {
  std::optional<InputCounts> counts;
  if (shortage_in(comm, [&] { counts = number_input(comm, input).counts; })) {
    return estimate_graph(comm, input, ranks);
  }
  return sizes_of(std::move(*counts), ranks);
}

GraphSizes estimate_graph(Communicator& comm, const RawGraph& input, int ranks) {
  InputCounts counts = [&] {
    Session session(settings_for_estimate());
    const Session::Scope scope(session);
    return estimate_input(comm, input);
  }();
  GraphSizes sizes = sizes_of(std::move(counts), ranks);
  sizes.estimated = true;
  return sizes;
}

}  // namespace graphbsp
