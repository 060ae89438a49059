// Sums visits by vertex, and can be read between one batch and the next, as push needs.
#pragma once

#include <cstdint>
#include <span>

#include "src/ppr/records.hpp"
#include "src/ppr/tally/vertex_table.hpp"

namespace graphbsp::ppr {

/// Entries are numbered from 0 as their vertices turn up.
class RunningTally {
 public:
  /// Empties it, with room for `entries`.
  void reset(std::size_t entries);
  void reserve(std::size_t entries);

  /// There must be room for every new vertex. `entries` gets each visit's entry.
  void add(std::span<const Visit> visits, std::uint32_t* entries);

  const VertexTable& vertices() const { return vertices_; }
  std::uint32_t size() const { return vertices_.size(); }
  VisitSum& operator[](std::uint32_t entry) { return sums_[entry]; }
  /// Appends a visit for each entry, and returns their total.
  VisitSum append_to(Buffer<Visit>& visits) const;

 private:
  VertexTable vertices_;
  Buffer<VisitSum> sums_;
};

}  // namespace graphbsp::ppr
