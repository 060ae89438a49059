// Sums one attempt's visits by vertex.
//
// A hash table that is updated visit by visit waits for each update before the next. Here all
// visits first write their own places into their vertices' cells, where the last one stays. Then
// each reads its cell, and so finds the one visit that stands for its vertex. Those that find
// another vertex there try again with another hash. No step waits for an earlier one, and no cell
// is ever cleared.
#pragma once

#include <cstdint>
#include <span>

#include "graphbsp/core/buffer.hpp"
#include "src/ppr/records.hpp"

namespace graphbsp::ppr {

/// All visits of one attempt on this rank.
struct AttemptVisits {
  std::span<const Visit> of_groups;
  /// Of single walkers, which all have one mass and deviate by as much.
  std::span<const VertexNumber> deviating_up;
  std::span<const VertexNumber> deviating_down;
  Mass single_mass;

  std::size_t singles() const { return deviating_up.size() + deviating_down.size(); }
  std::size_t size() const { return of_groups.size() + singles(); }
};

class Tally {
 public:
  /// Empties it. The visits to come have at most so many distinct vertices.
  void reset(std::size_t most_vertices);

  void add(std::span<const Visit> visits);
  void add(const AttemptVisits& visits);

  /// Appends a visit for each vertex, in no particular order, and returns their total. Call it
  /// once.
  VisitSum append_to(Buffer<Visit>& visits);

 private:
  void add(std::span<const VertexNumber> vertices, VisitSum each);
  /// How many of `wanted` more visits fit, which is at least one.
  std::size_t make_room(std::size_t wanted);
  void find_representatives();
  /// Adds each visit to its representative, and returns the places of those in rising order.
  std::span<const std::uint32_t> merge();

  std::size_t most_visits_ = 0;  // that are held at once
  // By visit:
  Buffer<VertexNumber> vertices_;
  Buffer<VisitSum> sums_;
  Buffer<std::uint32_t> representatives_;

  Buffer<std::uint32_t> cells_;
  Buffer<std::uint32_t> places_;  // of some visits
};

}  // namespace graphbsp::ppr
