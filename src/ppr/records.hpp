// The records that the stages of Personalized PageRank hand to one another.
#pragma once

#include <algorithm>
#include <cstdint>

#include "graphbsp/core/ids.hpp"

namespace graphbsp::ppr {

/// An amount of walkers. Masses travel as floats and are summed as integers, so that no sum
/// depends on its order.
using Mass = std::int64_t;
/// A start has at most 2^kStartMassBits, which leaves room for 2^17 visits a walk.
inline constexpr int kStartMassBits = 46;
inline constexpr double kWholeMass = Mass{1} << kStartMassBits;

/// For amounts that must not vanish, however small.
inline Mass rounded_up(double mass) { return static_cast<Mass>(mass) + (mass > 0 ? 1 : 0); }

/// Mass that reaches a vertex.
///
/// The deviation is how a row comes to know its own error. It travels and adds up just as the mass
/// does. For walks, each random hop adds a random plus or minus as large as the error that the hop
/// makes. So a vertex's summed deviation is a sample of its error, with all correlations included.
struct Visit {
  VertexNumber vertex;
  float mass;
  float deviation;
};

/// A walker that goes alone. All of one attempt have the same mass.
struct alignas(8) Walker {
  static constexpr int kStateBits = 20;

  /// Its label, and below that kStateBits that tell it from others on the same vertex. A label is
  /// an attempt's place in the cohort, and a lowest bit that is set if the walker deviates down.
  std::uint32_t tag;
  VertexNumber vertex;

  std::uint32_t label() const { return tag >> kStateBits; }
  std::uint32_t attempt() const { return label() >> 1; }
};

inline VertexNumber vertex_of(VertexNumber vertex) { return vertex; }
inline VertexNumber vertex_of(const auto& record) { return record.vertex; }

/// The sum of some visits.
struct VisitSum {
  Mass mass = 0;
  Mass deviation = 0;

  static VisitSum of(const Visit& visit) {
    return {static_cast<Mass>(visit.mass), static_cast<Mass>(visit.deviation)};
  }
  bool operator==(const VisitSum&) const = default;
  VisitSum& operator+=(const VisitSum& other) {
    mass += other.mass;
    deviation += other.deviation;
    return *this;
  }
  Visit at(VertexNumber vertex) const {
    return {vertex, static_cast<float>(mass), static_cast<float>(deviation)};
  }
};

/// What one attempt at a source did. The ranks' totals are added up on the source's owner.
struct Totals {
  VisitSum visits{};
  std::uint64_t even_hops = 0;    // along edges that got their exact share
  std::uint64_t random_hops = 0;  // along edges that were drawn
  Mass drawn = 0;                 // the mass that took random hops
  Mass drawn_coarsely = 0;        // the same, each part times its walker's share of a whole one
  Mass unsettled = 0;             // of push and the solver: what may yet reach any vertex
  Mass returned = 0;              // of push: what dead ends sent back to the start
  Mass largest_residual = 0;      // of push with weights, where one edge can hold back all of it
  std::uint64_t excluded = 0;     // eligible vertices that this row must leave out
  Mass overall_error = 0;         // of the solver: that of all scores together

  bool operator==(const Totals&) const = default;
  Totals& operator+=(const Totals& other) {
    visits += other.visits;
    even_hops += other.even_hops;
    random_hops += other.random_hops;
    drawn += other.drawn;
    drawn_coarsely += other.drawn_coarsely;
    unsettled += other.unsettled;
    returned += other.returned;
    largest_residual = std::max(largest_residual, other.largest_residual);
    excluded += other.excluded;
    overall_error += other.overall_error;
    return *this;
  }
};

}  // namespace graphbsp::ppr
