#include "graphbsp/run/load_graph.hpp"

#include <utility>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/partition/build_graph.hpp"
#include "src/io/prepared/open.hpp"
#include "src/io/read/read_graph.hpp"

namespace graphbsp {

LoadedGraph load_graph(Communicator& comm, const GraphOptions& options,
                       const ChooseResidence& choose_residence, const Progress& progress) {
  const PhaseScope phase(Phase::kLoad);
  if (comm.any(comm.is_root() && PreparedGraph::is_named_by(options))) {
    const PreparedGraph prepared(options);
    return {prepared.open(comm, choose_residence), prepared.report()};
  }
  ReadGraph read = read_graph(comm, options, progress);
  Graph graph = build_graph(comm, std::move(read.raw), choose_residence, progress);
  conclude(read, graph.facts());
  return {std::move(graph), std::move(read.report)};
}

std::optional<GraphShare> prepared_share(const GraphOptions& options, int ranks) {
  if (!PreparedGraph::is_named_by(options)) return std::nullopt;
  return PreparedGraph(options).share(ranks);
}

}  // namespace graphbsp
