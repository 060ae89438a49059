#include "graphbsp/run/load_graph.hpp"

#include <algorithm>
#include <utility>

#include "graphbsp/core/clock.hpp"
#include "partition/build_graph.hpp"
#include "partition/copy_to_teams.hpp"
#include "partition/shortage.hpp"
#include "src/io/bytes/byte_stream.hpp"
#include "src/io/prepared/sizes.hpp"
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
  return {copy_to_teams(loaded.graph, comm), std::move(loaded.input)};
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
