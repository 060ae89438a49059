// The in-edges, cut into tiles of a band of targets and a column of source slots. A band's sums
// stay in the cache while its sources stream by, in rising order.
#pragma once

#include <cstdint>

#include "graphbsp/vertex/ghosts.hpp"

namespace graphbsp::detail {

/// A band is 2^bits consecutive internal numbers.
struct Bands {
  /// 1 MiB of sums, as much as a core's own cache holds.
  static constexpr int kMaxBits = 17;

  int bits;

  std::uint32_t size() const { return 1U << bits; }
  std::uint32_t band_of(std::uint32_t number) const { return number >> bits; }
  std::uint32_t place_in_band(std::uint32_t number) const { return number & (size() - 1); }

  /// The bands of a rank's vertices. Other ranks may have parts of the first and the last.
  std::uint32_t first(const Placement& placement, int rank) const {
    return band_of(placement.numbers().begin(rank));
  }
  std::uint32_t count(const Placement& placement, int rank) const {
    return band_of(placement.numbers().end(rank)) + 1 - first(placement, rank);
  }
};

struct Tiles {
  static constexpr int kColumnBits = 32 - Bands::kMaxBits;

  static std::uint32_t entry(std::uint32_t source_slot, std::uint32_t place_in_band) {
    return source_slot << Bands::kMaxBits | place_in_band;
  }
  static std::uint32_t place_in_column(std::uint32_t entry) { return entry >> Bands::kMaxBits; }
  static std::uint32_t place_in_band(std::uint32_t entry) {
    return entry % (1U << Bands::kMaxBits);
  }

  /// Collective. `sources` are the ghosts of the in-edges.
  static Tiles build(const Graph& graph, const Ghosts& sources, bool weighted);
  static Footprint footprint(const GraphShare& share, bool weighted);

  const Ghosts& ghosts;
  Bands bands;
  std::uint32_t first_band;
  std::uint32_t band_count;
  std::uint32_t columns;
  /// Row (band - first_band) * columns + column has that tile's entries, in rising order of source.
  Adjacency rows{};
};

}  // namespace graphbsp::detail
