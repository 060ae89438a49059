// An application runs jobs on communicators of its own.
#include <gmock/gmock.h>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/jobs/registry.hpp"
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

}  // namespace
}  // namespace graphbsp::testing
