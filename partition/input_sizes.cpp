#include "partition/input_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphbsp/graph/names.hpp"
#include "graphbsp/partition/detail/route_arcs.hpp"
#include "partition/block_size.hpp"
#include "partition/build_graph.hpp"
#include "partition/copy_to_teams.hpp"
#include "partition/distinct_count.hpp"
#include "partition/shortage.hpp"

namespace graphbsp {
namespace {

/// Estimates are raised by this factor, three times their standard error.
constexpr double kEstimateMargin = 1.025;

/// The most that a reader takes to number and sort so many names. Only for names that did not fit:
/// otherwise that is measured.
std::uint64_t naming_bytes(std::uint64_t names, std::uint64_t text_bytes) {
  return 72 * names + 3 * text_bytes;
}

/// All but the vertices, the words and the shard table. `edges` are as they were read.
InputCounts count_edges(Communicator& comm, const RawGraph& input, BlockSize block,
                        ShardEdges edges) {
  if (input.reverse) edges.out.swap(edges.in);
  if (input.undirected) edges.out = edges.in = edges.ends();
  InputCounts counts{
      .whole = {.graph = {}, .ranks = comm.size()}, .shards = {}, .edges = std::move(edges)};
  GraphFacts& facts = counts.whole.graph;
  facts.edges = comm.sum(input.log->edge_count()) * (input.undirected ? 2 : 1);
  facts.undirected = input.undirected;
  facts.far_per_mille = block.far_per_mille;
  facts.weights = static_cast<WeightWidth>(comm.max(raw(input.log->weight_width())));

  // The log holds each declared vertex as a loop, which will not be stored. Take those out of the
  // counts, evenly over the shards.
  const double listed = std::reduce(counts.edges.out.begin(), counts.edges.out.end());
  const double declared = (listed - facts.edges) / kShards;
  for (auto* side : {&counts.edges.out, &counts.edges.in}) {
    for (std::uint64_t& count : *side) count -= std::min<std::uint64_t>(count, declared);
  }
  counts.log_edges = comm.max(input.log->edge_count());
  counts.log_bytes = comm.max(input.log->bytes());
  counts.reading_bytes = input.reading_bytes;
  if (input.names) {
    counts.whole.name_bytes = comm.sum(input.names->run().text().size());
    counts.longest_name = input.names->longest();
  }
  return counts;
}

/// The distinct ids and words in a rank's log, and the edges at each shard.
struct Sketch {
  DistinctCount ids;
  DistinctCount words;
  DistinctCount name_pieces;  // of kPieceBytes, where the ids stand for names
  std::uint64_t longest_name = 0;
  ShardEdges edges;
  bool wide_ids = false;

  static constexpr std::uint64_t kPieceBytes = 4;

  Sketch(const RawGraph& input, int block_bits) {
    const EdgeLog& log = *input.log;
    const auto note = [&](VertexId id, std::vector<std::uint64_t>& by_shard) {
      ids.add(raw(id));
      words.add(raw(id) >> word_bits_for(block_bits));
      ++by_shard[shard_of(id, block_bits)];
      if (!input.names_hashed) {
        wide_ids |= raw(id) > UINT32_MAX;
        return;
      }
      const std::uint64_t bytes = raw(id) & ((1 << kNameLengthBits) - 1);
      longest_name = std::max(longest_name, bytes);
      for (std::uint64_t piece = 0; piece * kPieceBytes < bytes; ++piece)
        name_pieces.add(raw(id) - piece);
    };
    EdgeLog::Batch batch;
    for (std::size_t index = 0; index < log.batch_count(); ++index) {
      log.read(index, batch);
      for (const Edge& edge : batch.edges) {
        note(edge.source, edges.out);
        note(edge.target, edges.in);
      }
    }
  }
};

InputCounts estimate_input(Communicator& comm, const RawGraph& input) {
  const BlockSize block = choose_block_size(comm, *input.log);
  Sketch sketch(input, block.bits);
  comm.sum_each(sketch.edges.out);
  comm.sum_each(sketch.edges.in);
  std::vector<std::uint64_t> load = sketch.edges.ends();
  InputCounts counts = count_edges(comm, input, block, std::move(sketch.edges));
  const auto raised = [](double count) {
    return static_cast<std::uint64_t>(kEstimateMargin * count) + 1;
  };
  counts.words_seen = comm.max(raised(sketch.words.estimate()));
  counts.words = raised(sketch.words.estimate_over(comm));
  counts.whole.graph.vertices = raised(sketch.ids.estimate_over(comm));
  counts.whole.wide_ids = comm.any(sketch.wide_ids);
  if (comm.any(input.names_hashed)) {
    counts.whole.name_bytes = raised(Sketch::kPieceBytes * sketch.name_pieces.estimate_over(comm));
    counts.longest_name = comm.max(sketch.longest_name);
    counts.reading_bytes +=
        comm.max(naming_bytes(raised(sketch.ids.estimate()),
                              raised(Sketch::kPieceBytes * sketch.name_pieces.estimate())));
  }

  // Blocks of ids fall on the shards at random, so those in use have about as many vertices each.
  const std::uint64_t used = kShards - std::ranges::count(load, 0);
  std::vector<std::uint64_t> vertices(kShards);
  for (std::uint64_t shard = 0, done = 0; shard < kShards; ++shard) {
    if (load[shard] == 0) continue;
    vertices[shard] = share_begin(counts.whole.graph.vertices, done + 1, used) -
                      share_begin(counts.whole.graph.vertices, done, used);
    ++done;
  }
  counts.shards = {block.bits, std::move(vertices), std::move(load)};
  return counts;
}

/// The stages from the first byte read to the sorted out-edges.
std::vector<Footprint> loading_stages(const InputCounts& counts, const GraphShare& share) {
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
  numbering.optional_bytes = with_room - std::min(with_room, needed);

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
  return {reading, numbering, placing, sorting};
}

/// All ranks load the graph as `all` says, and then copy it to the teams.
GraphSizes team_sizes(const InputCounts& counts, const GraphSizes& all, int team_size) {
  GraphSizes sizes(counts.shares(team_size));
  sizes.longest_name = counts.longest_name;
  for (RankNeeds& rank : sizes.fullest) rank.loading = {copying_footprint(all, rank.share)};
  const GraphShare share = sizes.fullest.front().share;
  for (const RankNeeds& rank : all.fullest) sizes.fullest.push_back({share, rank.loading});
  return sizes;
}

}  // namespace

std::vector<GraphShare> InputCounts::shares(int ranks) const {
  GraphShare planned = whole;
  planned.ranks = ranks;
  return shares_by_rank(planned, shards, edges);
}

AdjacencyShape out_edges_shape(const GraphShare& share) {
  return {.rows = static_cast<std::uint32_t>(share.vertices),
          .expected_edges = share.edges,
          .weights = share.graph.weights};
}

NumberedInput number_input(Communicator& comm, const RawGraph& input) {
  const BlockSize block = choose_block_size(comm, *input.log);
  IdDictionary dictionary = number_ids(comm, *input.log, block.bits);
  InputCounts counts = count_edges(comm, input, block, std::move(dictionary.edges));
  counts.shards = dictionary.placement.shards();
  counts.whole.graph.vertices = dictionary.placement.vertex_count();
  counts.whole.wide_ids = comm.any(!dictionary.owned.high.empty());
  counts.words = comm.sum(dictionary.owned_words);
  counts.words_seen = comm.max(dictionary.numbers.word_count());
  counts.peak_bytes = comm.max(Session::current().budget().peaks().unspillable);
  return {std::move(dictionary), std::move(counts)};
}

GraphSizes sizes_of(InputCounts counts, int ranks) {
  GraphSizes sizes(counts.shares(ranks));
  sizes.longest_name = counts.longest_name;
  for (RankNeeds& rank : sizes.fullest) rank.loading = loading_stages(counts, rank.share);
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
