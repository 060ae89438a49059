// How much work one attempt at a row is given.
#pragma once

#include <bit>
#include <cstdint>

#include "graphbsp/walk/ppr_engine.hpp"
#include "src/ppr/records.hpp"

namespace graphbsp::ppr {

struct Effort {
  /// Never kAuto. kExact is the solver, whether or not it stops early.
  PprMethod method = PprMethod::kExact;
  std::uint64_t walks = 1;
  double epsilon = 0;
  /// How many of the best vertices are reduced onto the source's owner.
  std::uint64_t candidates = 0;
  /// About the most hops that it takes, for its memory and for sharing out the work.
  double hops = 0;
  /// The row is taken as it comes, even if it may break the promise.
  bool final = false;
  /// Of `walks`, those that the row's earlier attempts made. Their visits count again.
  std::uint64_t earlier_walks = 0;

  /// A power of two, so that a whole number of walkers has an exact mass.
  static double walker_mass_among(std::uint64_t walks) {
    return static_cast<double>(Mass{1} << (kStartMassBits - std::bit_width(walks)));
  }
  double walker_mass() const { return walker_mass_among(walks); }
  double start_mass() const {
    return method == PprMethod::kWalks ? static_cast<double>(walks) * walker_mass() : kWholeMass;
  }
};

/// Push makes at most 1 / (epsilon * restart) hops, and usually a quarter of that.
inline double push_hops(double epsilon, double restart) { return 0.25 / (epsilon * restart); }

/// Of some attempts together.
struct Work {
  double hops = 0;
  double candidates = 0;

  static Work of(const Effort& effort) {
    return {effort.hops, static_cast<double>(effort.candidates)};
  }
  Work operator*(double times) const { return {times * hops, times * candidates}; }
  Work& operator+=(const Work& more) {
    hops += more.hops;
    candidates += more.candidates;
    return *this;
  }
};

struct PlannedAttempt {
  std::uint64_t row;
  Effort effort;
};

/// An attempt whose row may break the promise, as its source's owner reports it to all ranks.
struct Shortfall {
  PlannedAttempt attempt;
  double excess;        // the factor by which its errors must shrink
  double fixed_hops;    // those that more effort would not multiply
  double scaling_hops;  // those that it would
  double refined_edges;
  double fineness;  // the mean drawn walker, as a share of a whole one
};

}  // namespace graphbsp::ppr
