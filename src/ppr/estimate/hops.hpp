// The two kernels that move walkers along an edge: for groups, and for single walkers.
//
// A hop is two dependent random reads, the row's offsets and then an edge. Each kind has a pass of
// its own over all walkers, so that many reads are under way and the pages stay in the TLB.
#pragma once

#include <cstdint>
#include <span>

#include "src/ppr/records.hpp"
#include "src/ppr/schedule/router.hpp"
#include "src/walk/edge_sampler.hpp"

namespace graphbsp::ppr {

struct HopSetting {
  const SamplerBlock& block;
  std::uint32_t first_number;  // of this rank's vertices
  double damping;
};

/// Moves each walker that does not restart, and returns the end of the arrivals. `out` may be the
/// walkers' own place, or lie before it. `keys` has a random key for each label.
Walker* hop_walkers(const HopSetting& setting, std::span<Walker> walkers, const std::uint64_t* keys,
                    Buffer<std::uint32_t>& coins, Walker* out);

/// How one attempt's groups are cut into walkers at this step.
struct Cut {
  std::uint64_t key;
  std::uint32_t attempt;
  double whole_mass;  // of a walker
  double fine_mass;
  double allowance;  // see Grouping
  bool launch;       // whether they arrive as Walkers, and not as Visits
};

/// Cuts groups into walkers and appends where those arrive. Unless they are launched, groups that
/// could give every edge a walker are left for an even split, in `heavy`.
void hop_light_groups(const HopSetting& setting, std::span<const Visit> groups, const Cut& cut,
                      Buffer<std::uint32_t>& coins, Channel& arrivals, Buffer<Visit>& heavy,
                      Totals& totals);

}  // namespace graphbsp::ppr
