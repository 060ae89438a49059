// What a structure takes of a rank's memory and disks.
//
// A structure states its own, in a function named `footprint` beside its allocation. A job adds up
// those of its structures, in the order in which it makes them:
//
//   return VertexArray<double>::footprint(share) +
//          temporary(Spread<Rule>::footprint_from_all(share)) + result_footprint(share, 1);
#pragma once

#include <algorithm>
#include <cstdint>

#include "graphbsp/core/saturate.hpp"

namespace graphbsp {

/// Bytes on one rank, beyond the graph's own ids and out-edges.
struct Footprint {
  /// What the job cannot do without, wherever the edges are.
  std::uint64_t fixed_bytes = 0;
  /// Its own layouts of the edges, when in memory. A job keeps them where the out-edges are:
  /// see `graph.out_edges().residence()`.
  std::uint64_t edge_bytes = 0;
  /// Of the whole result in HDF5, not of a rank; 0 if that is not known before the run.
  std::uint64_t output_bytes = 0;
  /// What it takes on top where there is room, for larger batches: see memory::Grant.
  std::uint64_t optional_bytes = 0;
  /// Edges that wait to be sorted into its layouts: in memory where there is room, else in scratch.
  std::uint64_t sort_bytes = 0;
  /// What else it keeps in scratch when the edges are on disk.
  std::uint64_t parked_bytes = 0;
  /// What it cannot do without for a while, and has freed before the next structure is made.
  std::uint64_t temporary_bytes = 0;
  /// What it takes only if the data turn out to call for it. That must fit, but is no part of the
  /// usual peak. The second is for layouts of the edges, like `edge_bytes`.
  std::uint64_t reserve_bytes = 0;
  std::uint64_t reserve_edge_bytes = 0;
};

/// Of `first`, and of `second` made after it.
constexpr Footprint operator+(const Footprint& first, const Footprint& second) {
  // `second` reuses the temporary memory that `first` has freed.
  const std::uint64_t reused = std::min(first.temporary_bytes, second.fixed_bytes);
  const std::uint64_t temporary = std::max(first.temporary_bytes - reused, second.temporary_bytes);
  const std::uint64_t while_sorting = first.temporary_bytes + first.sort_bytes;
  const std::uint64_t sorting = saturating_sub(while_sorting, second.fixed_bytes + temporary);
  return {.fixed_bytes = first.fixed_bytes + second.fixed_bytes,
          .edge_bytes = first.edge_bytes + second.edge_bytes,
          .output_bytes = first.output_bytes + second.output_bytes,
          .optional_bytes = first.optional_bytes + second.optional_bytes,
          .sort_bytes = std::max(sorting, second.sort_bytes),
          .parked_bytes = first.parked_bytes + second.parked_bytes,
          .temporary_bytes = temporary,
          .reserve_bytes = first.reserve_bytes + second.reserve_bytes,
          .reserve_edge_bytes = first.reserve_edge_bytes + second.reserve_edge_bytes};
}

/// Of structures that are freed before the next is made, or before the result is written. Layouts
/// of the edges still count, since the graph keeps them.
constexpr Footprint temporary(Footprint structures) {
  structures.temporary_bytes += structures.fixed_bytes;
  structures.fixed_bytes = 0;
  return structures;
}

/// Of structures that are made only if the data turn out to call for them.
constexpr Footprint in_reserve(const Footprint& structures) {
  return {.parked_bytes = structures.sort_bytes,
          .reserve_bytes = structures.fixed_bytes + structures.temporary_bytes,
          .reserve_edge_bytes = structures.edge_bytes};
}

}  // namespace graphbsp
