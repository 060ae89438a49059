#include "graphbsp/run/load_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "graphbsp/core/clock.hpp"
#include "partition/build_graph.hpp"
#include "partition/copy_to_teams.hpp"
#include "src/io/bytes/byte_stream.hpp"
#include "src/io/prepared/open.hpp"
#include "src/io/read/read_graph.hpp"
#include "src/io/repeats.hpp"

namespace graphbsp {
namespace {

bool is_prepared(Communicator& comm, const GraphOptions& options) {
  return comm.any(comm.is_root() && PreparedGraph::is_named_by(options));
}

/// Outside the budget, so that a run with far too little memory still gets its plan's figure.
std::shared_ptr<const PreparedGraph> read_metadata(const GraphOptions& options) {
  Session session(settings_for_estimate());
  const Session::Scope scope(session);
  return std::make_shared<const PreparedGraph>(options);
}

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
    edges.in[shard] = header.facts.undirected != 0 ? out : ends - std::min(ends, out);
  }
  return edges;
}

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
  for (auto& [share, loading] : sizes.fullest) {
    Footprint opening = Graph::footprint(share);
    opening.temporary_bytes = kMiB * thread_count();  // the windows that are checked
    if (!sizes.edges_in_place) {
      opening.temporary_bytes +=
          2 * sizeof(VertexNumber) *
          (share.vertices + Adjacency::edges_being_read(share.edges, share.hub_edges));
    }
    loading = {opening};
  }
  // Each team opens the file by itself.
  sizes.in_teams_of = [prepared](int team_size) { return prepared_sizes(prepared, team_size); };
  return sizes;
}

/// What a reader takes cannot be stated beforehand, as it depends on the format, the compression
/// and the names. So it is measured.
ReadGraph read_and_measure(Communicator& comm, const GraphOptions& options,
                           const Progress& progress, bool hash_names = false) {
  ReadGraph read = read_graph(comm, options, progress, hash_names);
  read.raw.reading_bytes = comm.max(Session::current().budget().peaks().unspillable);
  return read;
}

/// For a text whose reading ran short of memory: reads it again, without keeping its names. Throws
/// `shortage` if that cannot be done.
GraphSizes estimate_unread(Communicator& comm, const GraphOptions& options, int ranks,
                           const Error& shortage) {
  if (comm.any(std::ranges::any_of(options.files, is_read_once) ||
               is_read_once(options.vertices_file))) {
    throw Error(shortage);
  }
  std::optional<RawGraph> input;
  {
    SessionSettings settings = settings_for_estimate();
    settings.budget = std::make_shared<memory::Budget>(settings.budget->array_bytes());
    Session session(settings);
    const Session::Scope scope(session);
    if (shortage_in(comm, [&] { input = read_and_measure(comm, options, {}, true).raw; }))
      throw Error(shortage);
  }
  input->reading_bytes *= thread_count();  // it was read on one
  return estimate_graph(comm, *input, ranks);
}

LoadedGraph load_as_listed(Communicator& comm, const GraphOptions& options,
                           const ChooseResidence& choose_residence, const Progress& progress) {
  const PhaseScope phase(Phase::kLoad);
  if (is_prepared(comm, options)) {
    const auto prepared = read_metadata(options);
    const bool on_disk = choose_residence && choose_residence(prepared_sizes(
                                                 prepared, comm.size())) == Residence::kDisk;
    return {prepared->open(comm.team(), comm.any(on_disk) ? Residence::kDisk : Residence::kMemory),
            prepared->report()};
  }
  ReadGraph read;
  if (const auto shortage =
          shortage_in(comm, [&] { read = read_and_measure(comm, options, progress); })) {
    read = {};
    if (choose_residence) choose_residence(estimate_unread(comm, options, comm.size(), *shortage));
    throw Error(*shortage);
  }
  Graph graph = build_graph(comm, std::move(read.raw), choose_residence, progress);
  conclude(read, graph.facts());
  return {std::move(graph), std::move(read.report)};
}

LoadedGraph load_merged(Communicator& comm, const GraphOptions& options,
                        const ChooseResidence& choose_residence, const Progress& progress) {
  if (!options.repeats) return load_as_listed(comm, options, choose_residence, progress);
  // The edges as they are listed wait on disk, so that only the merged ones take memory.
  bool on_disk = false;
  const auto plan_copy = [&](GraphSizes sizes) {
    sizes.edges_in_place = false;
    on_disk = choose_residence && choose_residence(sizes) == Residence::kDisk;
    return Residence::kDisk;
  };
  LoadedGraph loaded = load_as_listed(comm, options, plan_copy, progress);
  const PhaseScope phase(Phase::kLoad);
  loaded.input.summary.back() = merge_repeats(
      loaded.graph, *options.repeats, comm.any(on_disk) ? Residence::kDisk : Residence::kMemory);
  return loaded;
}

}  // namespace

LoadedGraph load_graph(Communicator& comm, const GraphOptions& options,
                       const ChooseResidence& choose_residence, const Progress& progress) {
  LoadedGraph loaded = load_merged(comm, options, choose_residence, progress);
  if (&loaded.graph.comm() == &comm.team()) return loaded;
  const PhaseScope phase(Phase::kLoad);
  return {copy_to_teams(loaded.graph), std::move(loaded.input)};
}

GraphSizes measure_graph(Communicator& comm, const GraphOptions& options, int ranks) {
  if (is_prepared(comm, options)) {
    const auto prepared = read_metadata(options);
    GraphSizes sizes = prepared_sizes(prepared, ranks);
    sizes.longest_name =
        comm.max(comm.is_root() && sizes.name_bytes > 0 ? longest_name(prepared->header()) : 0);
    return sizes;
  }
  std::optional<RawGraph> input;
  if (const auto shortage =
          shortage_in(comm, [&] { input = read_and_measure(comm, options, {}).raw; })) {
    input.reset();
    return estimate_unread(comm, options, ranks, *shortage);
  }
  return measure_graph(comm, *input, ranks);
}

}  // namespace graphbsp
