// Runs a job as an application would: it starts MPI itself, and calls the library.
#include <mpi.h>

#include <cstdio>

#include "graphbsp/jobs/registry.hpp"

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = 0;
  try {
    graphbsp::run_job(*graphbsp::make_job(argv[1]), {argv + 2, argv + argc}, MPI_COMM_WORLD);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
