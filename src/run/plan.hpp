// Where a run keeps its edges, and what it will then take.
#pragma once

#include <cstdint>
#include <string>

#include "graphbsp/run/job.hpp"

namespace graphbsp {

enum class EdgePlace { kAuto, kMemory, kDisk };

/// Bytes on the fullest rank.
struct Plan {
  Residence residence = Residence::kMemory;
  std::uint64_t least_bytes = 0;     // of arrays, below which the run cannot start
  std::uint64_t resident_bytes = 0;  // of arrays, from which the edges stay in memory
  std::uint64_t peak_bytes = 0;      // of the whole process
  std::uint64_t request_bytes = 0;   // an allocation whose default --memory allows this plan
  std::uint64_t scratch_bytes = 0;
};

/// Plans within the memory limit that is set.
Plan make_plan(const GraphShare& share, const Footprint& footprint, EdgePlace wish, bool prepared);

/// Throws the error that says how large --memory must be, unless the plan fits.
void require_memory(const Plan& plan);

/// The share of the fullest of `ranks` ranks, from one for another rank count.
GraphShare rescaled(const GraphShare& share, int ranks);

/// What --dry-run prints.
std::string describe(const Plan& plan, const GraphShare& share, const Footprint& footprint);

/// What MPI comes to hold for the other ranks of a node, once they have exchanged much.
constexpr std::uint64_t mpi_buffer_bytes(std::uint64_t node_ranks) {
  return (node_ranks - 1) * 320 * kKiB;
}

}  // namespace graphbsp
