// Decides, step by step, how finely one source's mass is cut into walkers.
//
// A source's walkers begin in groups, merged by vertex at each step. Once they have spread so thin
// that merging no longer pays, they are launched as single walkers of one mass.
//
// Where a source's mass stays on few vertices, the last places of its top K have far less than a
// walker's mass, and one stray walker would outrank them. There merging saves most of the hops, and
// when scores are to be refined those hops are spent on finer walkers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace graphbsp::ppr {

/// One source's groups at one step, over all ranks.
struct GroupCensus {
  double arrivals;
  double groups;
  double walkers;  // their mass
};

struct Grouping {
  /// The mass of the finest walker, as a share of a whole one.
  double fineness = 1;
  /// The most walkers that a group may be cut into beyond its whole ones.
  double allowance = 0;
  bool launched = false;

  void update(const GroupCensus& census, std::uint32_t step, double walks, bool finer) {
    constexpr std::uint32_t kFirstMerge = 2;  // no two paths meet sooner
    constexpr double kPayingRatio = 0.75;     // of groups to arrivals
    constexpr double kThinGroup = 2;          // walkers
    constexpr double kFinest = 1.0 / 1024;
    constexpr double kBurst = 4;  // bounds a step's hops where fine walkers meet a hub

    // Half as many groups as walks, falling more slowly than the mass does.
    wanted_share_ = std::max(0.9 * wanted_share_, 0.03);
    const double wanted = wanted_share_ * walks;
    if (finer) {
      // What dead ends take is made up for, too.
      fineness = std::min(fineness, std::max(census.walkers / wanted, kFinest));
      allowance = kBurst * wanted / census.groups;
    }

    const double fine_walkers = census.walkers / fineness;
    const bool merging_pays = census.groups <= kPayingRatio * census.arrivals;
    const bool thin = fine_walkers < kThinGroup * census.groups;
    const bool nearly_spent = fine_walkers < std::min(walks / 20, 200.0);
    launched = step >= kFirstMerge && ((thin && !merging_pays) || nearly_spent);

    if (launched) allowance = 0;
    if (launched || !finer || step <= kFirstMerge) return;

    fineness = std::clamp(fineness * std::clamp(census.groups / wanted, 0.5, 1.5), kFinest, 1.0);
  }

 private:
  double wanted_share_ = 0.55;
};

}  // namespace graphbsp::ppr
