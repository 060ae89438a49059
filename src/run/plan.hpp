// Where a run keeps its edges, and what it will then take.
//
// A run is a series of stages: those of loading, then the job's sorting, its work, and the writing.
// Each stage is the sum of the footprints of the structures that it holds, and the plan is the
// largest stage on the fullest rank. It knows no structure's size itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "graphbsp/run/job.hpp"
#include "src/io/result/result_size.hpp"

namespace graphbsp {

enum class EdgePlace { kAuto, kMemory, kDisk };

/// Bytes on the fullest rank.
struct Plan {
  Residence residence = Residence::kMemory;
  std::uint64_t least_bytes = 0;     // of arrays, below which the run cannot start
  std::uint64_t resident_bytes = 0;  // of arrays, from which the edges stay in memory
  std::uint64_t sorting_bytes = 0;   // of arrays, that are needed to finish loading
  std::uint64_t job_bytes = 0;       // of arrays, that are needed from then on
  std::uint64_t peak_bytes = 0;      // of arrays, with all that there is room for
  std::uint64_t ample_bytes = 0;     // of arrays, from which there is room for that
  std::uint64_t scratch_bytes = 0;
  ResultSize output{};                // of the whole result, or of the part
  std::optional<RangeIndex> teams{};  // of a job that can run in teams
};

struct PlanRequest {
  EdgePlace edges = EdgePlace::kAuto;
  ResultFormat format = ResultFormat::kHdf5;
  std::uint64_t parts = 1;
  /// --repeats: the edges are loaded onto disk, and the job gets a merged copy.
  bool merges_repeats = false;
};

/// Plans within the current session's budget.
Plan make_plan(const GraphSizes& graph, const Job& job, const PlanRequest& request);

/// What MPI comes to hold for the other ranks of a node, once they have exchanged much.
constexpr std::uint64_t mpi_buffer_bytes(std::uint64_t node_ranks) {
  return (node_ranks - 1) * 320 * kKiB;
}

}  // namespace graphbsp
