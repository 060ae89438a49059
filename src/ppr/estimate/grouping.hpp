// Decides, step by step, how finely one attempt's mass is cut into walkers.
//
// Walkers begin in groups, merged by vertex at each step. Once they have spread so thin that
// merging no longer pays, they are launched as single walkers of one mass.
//
// Where the mass stays on few vertices, the last places of the top K have far less than a walker's
// mass, and one stray walker would outrank them. There merging saves most of the hops, and when
// scores are to be refined those hops are spent on finer walkers.
//
// The constants serve one rule: spend about as many hops as plain walks would, where they lower
// the error most. bench/precision.py gives the time and the precision by which to refit them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace graphbsp::ppr {

/// One attempt's groups at one step, over all ranks.
struct GroupCounts {
  double arrivals;
  double groups;
  double walkers;  // their mass
};

class Grouping {
 public:
  Grouping(double walks, bool cuts_finer) : walks_(walks), cuts_finer_(cuts_finer) {}

  /// The mass of the finest walker, as a share of a whole one.
  double fineness() const { return fineness_; }
  /// The most walkers that a group may be cut into beyond its whole ones.
  double allowance() const { return allowance_; }
  bool launched() const { return launched_; }

  void update(const GroupCounts& counts, std::uint32_t step) {
    if (counts.arrivals == 0) {
      launched_ = true;
      return;
    }
    wanted_share_ = std::max(kWantedDecay * wanted_share_, kLeastWantedShare);
    const double wanted_groups = wanted_share_ * walks_;
    if (cuts_finer_) {  // which also makes up for what dead ends take
      fineness_ = std::min(fineness_, std::max(counts.walkers / wanted_groups, kFinest));
      allowance_ = kBurst * wanted_groups / counts.groups;
    }
    launched_ = step >= kFirstMerge && merging_is_over(counts);
    if (launched_) {
      allowance_ = 0;
    } else if (cuts_finer_ && step > kFirstMerge) {
      const double steer = std::clamp(counts.groups / wanted_groups, 1 - kSteer, 1 + kSteer);
      fineness_ = std::clamp(fineness_ * steer, kFinest, 1.0);
    }
  }

 private:
  /// No two paths meet sooner.
  static constexpr std::uint32_t kFirstMerge = 2;
  /// The groups wanted at a step, as a share of the walks. It begins at a half and falls more
  /// slowly than the mass does, since the late steps decide the last places.
  static constexpr double kFirstWantedShare = 0.55;
  static constexpr double kWantedDecay = 0.9;
  static constexpr double kLeastWantedShare = 0.03;
  /// The fineness moves towards the wanted groups by at most this share a step, or it overshoots.
  static constexpr double kSteer = 0.5;
  /// A finer walker of ten billion would lose its mass to rounding.
  static constexpr double kFinest = 1.0 / 1024;
  /// Bounds a step's hops, in wanted groups, where fine walkers meet a hub.
  static constexpr double kBurst = 4;

  bool merging_is_over(const GroupCounts& counts) const {
    constexpr double kPayingRatio = 0.75;  // of groups to arrivals: a merge costs a quarter hop
    constexpr double kThinGroup = 2;       // walkers
    // So few walkers cost less than a group's bookkeeping at each further step.
    const double few = std::min(walks_ / 20, 200.0);
    const double fine_walkers = counts.walkers / fineness_;
    const bool merging_pays = counts.groups <= kPayingRatio * counts.arrivals;
    const bool thin = fine_walkers < kThinGroup * counts.groups;
    return (thin && !merging_pays) || fine_walkers < few;
  }

  double walks_;
  bool cuts_finer_;
  double wanted_share_ = kFirstWantedShare;
  double fineness_ = 1;
  double allowance_ = 0;
  bool launched_ = false;
};

}  // namespace graphbsp::ppr
