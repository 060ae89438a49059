#include <gmock/gmock.h>
#include <mpi.h>

#include <optional>

#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

std::optional<Communicator> started;

}  // namespace

Communicator& world() {
  if (!started) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    started.emplace(MPI_COMM_WORLD);
  }
  return *started;
}

}  // namespace graphbsp::testing

int main(int argc, char** argv) {
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  if (graphbsp::testing::started) {
    graphbsp::testing::started.reset();
    MPI_Finalize();
  }
  return status;
}
