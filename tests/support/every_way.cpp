#include "tests/support/every_way.hpp"

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/session.hpp"
#include "graphbsp/jobs/registry.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

/// A job that ends in its first superstep leaves the request for the next run.
void use_up_stop_request() {
  Communicator self(MPI_COMM_SELF);
  const Graph graph = distribute(self, {{0, 1}});
  Session::current().request_stop();
  EXPECT_THROW(Run(graph).loop([] { return true; }), Error);
}

}  // namespace

EveryWay::EveryWay() {
  if (world().is_root()) folder_.emplace();
  path_ = world().broadcast(folder_ ? *folder_ / "" : "");
}

EveryWay::~EveryWay() { world().barrier(); }

TestEdges EveryWay::use(const TestEdges& edges, const Shape& shape) {
  graph_options_ = {"--graph", path("graph.txt"), "--quiet"};
  if (shape.undirected) graph_options_.emplace_back("--undirected");
  if (shape.weighted) graph_options_.emplace_back("--weighted");
  if (shape.keep_duplicates) graph_options_.emplace_back("--keep-duplicates");
  if (folder_) folder_->write("graph.txt", as_text(edges, shape.weighted));
  world().barrier();
  return folder_ ? effective_edges(edges, shape) : TestEdges{};
}

int EveryWay::run_every_way(const Words& command, int most_stops, bool must_stop) {
  if (folder_) run(command + Words{"--threads", "1"}, "plain.h5", MPI_COMM_SELF);
  run(command + Words{"--threads", "3"}, "other.h5", MPI_COMM_WORLD);
  if (folder_) supersteps_on_all_ranks_ = Result(path("other.h5")).number("supersteps");
  expect_same_bits("with threads");

  const Words resumable = command + Words{"--checkpoint", path("saved"), "--edges", "disk"};
  // All ranks take the first turn, as some jobs have a single superstep on one.
  int stopped = 0;
  for (; stopped < most_stops; ++stopped) {
    const bool alone = stopped % 3 != 0;
    MPI_Comm ranks = alone ? MPI_COMM_SELF : MPI_COMM_WORLD;
    if (!world().any((folder_ || !alone) && stops(resumable, ranks))) break;
  }
  if (stopped == most_stops) run(resumable, "other.h5", MPI_COMM_WORLD);
  if (folder_ && must_stop) {
    EXPECT_GT(stopped, 0);
    EXPECT_GT(Result(path("other.h5")).number("resumed"), 0);
  }
  expect_same_bits("from disk, after stops");
  return stopped;
}

ByVertex EveryWay::column(const std::string& dataset) const {
  const Ids vertices = result().integers("vertex");
  const std::vector<double> values = result().reals(dataset);
  ByVertex by_vertex;
  for (std::size_t i = 0; i < vertices.size(); ++i) by_vertex[vertices[i]] = values[i];
  return by_vertex;
}

void EveryWay::run(const Words& command, const std::string& output, MPI_Comm ranks) const {
  const Words options(command.begin() + 1, command.end());
  run_job(*make_job(command[0]), options + graph_options_ + Words{"-o", path(output)}, ranks);
}

bool EveryWay::stops(const Words& command, MPI_Comm ranks) const {
  try {
    if (folder_) Session::current().request_stop();
    run(command, "other.h5", ranks);
    if (folder_) use_up_stop_request();
    return false;
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), ExitStatus::kStopped) << error.what();
    return true;
  }
}

void EveryWay::expect_same_bits(const std::string& how) const {
  if (folder_) {
    EXPECT_EQ(Result(path("other.h5")).bits(), result().bits()) << how;
    std::filesystem::remove(path("other.h5"));
  }
  world().barrier();
}

}  // namespace graphbsp::testing
