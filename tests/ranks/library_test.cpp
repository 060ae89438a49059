// An application runs jobs on communicators of its own.
#include <gmock/gmock.h>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/jobs/registry.hpp"
#include "graphbsp/library/kept_graph.hpp"
#include "tests/support/input.hpp"
#include "tests/support/program.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

TEST(Library, GroupsOfRanksRunTheirOwnJobsAndGoOnAfterAnError) {
  const int group = world().rank() % 2;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, group, 0, &half);
  const Folder own;
  own.write("g.txt", "0 1\n1 2\n");
  const std::filesystem::path shared = Communicator(half).broadcast(own.path());
  const auto from = [&](int source) {
    run_job(
        *make_job("bfs"),
        Words{"-g", shared / "g.txt", "-o", shared / "d.tsv", "--source", std::to_string(source)} +
            words("--threads 3 --memory 1G --quiet"),
        half);
  };
  const int threads = thread_count();
  const std::size_t limit = memory::limit();

  EXPECT_THROW(from(7), Error);
  from(group);
  EXPECT_EQ(read_file(shared / "d.tsv"), group == 0 ? "0\t0\n1\t1\n2\t2\n" : "0\t-1\n1\t0\n2\t1\n");
  EXPECT_EQ(thread_count(), threads);
  EXPECT_EQ(memory::limit(), limit);
  world().barrier();
  MPI_Comm_free(&half);
}

template <class T>
std::vector<T> values_of(const MemoryResult& result, std::string_view dataset) {
  const std::span<const T> values = result[dataset].values<T>();
  return {values.begin(), values.end()};
}

TEST(Library, AKeptGraphOfArraysServesJobsWithAndWithoutWeights) {
  const std::vector<std::int32_t> sources{10, 10, 20, 10, 40};
  const std::vector<std::int32_t> targets{20, 20, 30, 30, 10};
  const std::vector<float> weights{4, 1, 2, 7, 1};
  const MemoryTable edges{{MemoryColumn::of<std::int32_t>("from", sources),
                           MemoryColumn::of<std::int32_t>("to", targets),
                           MemoryColumn::of<float>("weight", weights)}};
  for (MPI_Comm ranks : {MPI_COMM_WORLD, MPI_COMM_NULL}) {
    KeptGraph graph({{"--graph", edges}, {"--threads", 2}}, ranks);
    EXPECT_THROW(graph.run("bfs", {{"--source", 99}}), Error);
    const MemoryResult distances = graph.run("sssp", {{"--source", 10}});
    EXPECT_THAT(values_of<std::int64_t>(distances, "vertex"),
                ::testing::ElementsAre(10, 20, 30, 40));
    EXPECT_THAT(values_of<double>(distances, "distance"),
                ::testing::ElementsAre(0, 1, 3, HUGE_VAL));
    EXPECT_THAT(values_of<std::int64_t>(graph.run("degree"), "out_degree"),
                ::testing::ElementsAre(2, 1, 0, 1));
    const MemoryResult ranking = graph.run("ppr", {{"--source", 20}, {"--top", 3}});
    EXPECT_THAT(values_of<std::int64_t>(ranking, "vertex"), ::testing::ElementsAre(20, 30, -1));
  }
}

TEST(Library, AKeptGraphRefusesOptionsInTheWrongPlace) {
  const std::string file = shared_file("kept.txt", "0 1\n1 2\n");
  KeptGraph graph({{"--graph", file}}, MPI_COMM_WORLD);
  EXPECT_THAT(refusal_of([&] { graph.run("wcc", {{"--undirected"}}); }),
              ::testing::HasSubstr("--undirected is an option of the graph"));
  EXPECT_THAT(refusal_of([&] { graph.run("partition"); }), ::testing::HasSubstr("needs --output"));
  if (world().size() == 1) return;
  EXPECT_THAT(refusal_of([&] { graph.run("bfs", {{"--source", world().rank() % 2}}); }),
              ::testing::HasSubstr("different"));
}

}  // namespace
}  // namespace graphbsp::testing
