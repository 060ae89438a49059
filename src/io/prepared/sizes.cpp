#include "src/io/prepared/sizes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/saturate.hpp"

namespace graphbsp {
namespace {

/// A prepared graph has each shard's out-edges, and the ends of the edges as they were read.
ShardEdges shard_edges(const prepared::Header& header) {
  const std::vector<std::uint64_t>& load = header.shards.load;
  const double stored_per_end =
      2.0 * header.facts.edges / std::max<std::uint64_t>(1, std::reduce(load.begin(), load.end()));
  ShardEdges edges;
  for (std::uint32_t shard = 0; shard < kShards; ++shard) {
    const std::uint64_t out = header.first_edge[shard + 1] - header.first_edge[shard];
    const auto ends = static_cast<std::uint64_t>(std::llround(stored_per_end * load[shard]));
    edges.out[shard] = out;
    edges.in[shard] = header.facts.undirected != 0 ? out : saturating_sub(ends, out);
  }
  return edges;
}

}  // namespace

std::uint64_t longest_name(const prepared::Header& header) {
  const hdf5::Dataset& text = header.datasets[prepared::kNameText];
  const File file(header.file, File::Mode::kRead);
  std::vector<std::byte> slice;
  std::uint64_t longest = 0;
  std::uint64_t length = 0;
  for (std::uint64_t done = 0; done < text.bytes(); done += slice.size()) {
    slice.resize(std::min<std::uint64_t>(256 * kKiB, text.bytes() - done));
    file.read(text.offset + done, slice);
    for (const std::byte letter : slice) {
      length = letter == std::byte{0} ? 0 : length + 1;
      longest = std::max(longest, length);
    }
  }
  return longest;
}

GraphSizes prepared_sizes(const std::shared_ptr<const PreparedGraph>& prepared, int ranks) {
  const prepared::Header& header = prepared->header();
  GraphShare whole = prepared->share(ranks);
  whole.name_bytes = header.facts.names != 0 ? header.datasets[prepared::kNameText].bytes() : 0;
  GraphSizes sizes(shares_by_rank(whole, header.shards, shard_edges(header)));
  // Repeats that the job does not want are merged in a copy.
  sizes.edges_in_place = whole.graph.edges == header.facts.edges;
  for (RankNeeds& rank : sizes.fullest) {
    const GraphShare& share = rank.share;
    Footprint opening = Graph::footprint(share);
    opening.temporary_bytes = kMiB * thread_count();  // the windows that are checked
    if (!sizes.edges_in_place) {
      opening.temporary_bytes +=
          2 * sizeof(VertexNumber) *
          (share.vertices + Adjacency::edges_being_read(share.edges, share.hub_edges));
    }
    rank.building = {opening};
  }
  // Each team opens the file by itself.
  sizes.in_teams_of = [prepared](int team_size) { return prepared_sizes(prepared, team_size); };
  return sizes;
}

}  // namespace graphbsp
