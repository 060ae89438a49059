#include "partition/input_counts.hpp"

#include <algorithm>
#include <numeric>

#include "graphbsp/core/session.hpp"
#include "graphbsp/graph/names.hpp"
#include "partition/block_size.hpp"
#include "partition/distinct_count.hpp"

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

}  // namespace

std::vector<GraphShare> InputCounts::shares(int ranks) const {
  GraphShare planned = whole;
  planned.ranks = ranks;
  return shares_by_rank(planned, shards, edges);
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

}  // namespace graphbsp
