#include "graphbsp/core/error.hpp"
#include "graphbsp/walk/ppr_engine.hpp"

namespace graphbsp {

std::vector<PprOptions::FixedEffort> PprOptions::fixed_efforts() const {
  std::vector<FixedEffort> given;
  if (walks) given.push_back({"--walks", PprMethod::kWalks});
  if (max_steps) given.push_back({"--max-steps", PprMethod::kWalks});
  if (!refine) given.push_back({"--no-refine", PprMethod::kWalks});
  if (epsilon) given.push_back({"--epsilon", PprMethod::kPush});
  if (tolerance) given.push_back({"--tolerance", PprMethod::kExact});
  return given;
}

PprOptions PprOptions::settled() const {
  if (!(restart >= kMinRestart && restart <= 1)) {
    throw bad_input("the restart probability must be from {} to 1", kMinRestart);
  }
  if (!(precision > 0 && precision <= kMaxPrecision)) {
    throw bad_input("the precision must be above 0 and at most {}", kMaxPrecision);
  }
  if (walks == 0 || walks > kMaxWalks || top == 0) {
    throw bad_input("ppr needs a top of 1 or more, and 1 to {} walks", kMaxWalks);
  }
  if (!(epsilon.value_or(1) >= kFinest && tolerance.value_or(1) >= kFinest)) {
    throw bad_input("epsilon and the tolerance must be {} or more", kFinest);
  }

  PprOptions result = *this;
  static constexpr std::string_view kWords[] = {"auto", "walks", "push", "exact"};
  std::string chosen_by = fmt::format("--method {}", kWords[raw(method)]);
  for (const auto [option, implied] : fixed_efforts()) {
    if (result.method != PprMethod::kAuto && result.method != implied) {
      throw bad_input("{} applies only to --method {}, and not with {}", option,
                      kWords[raw(implied)], chosen_by);
    }
    result.method = implied;
    chosen_by = option;
    if (implied == PprMethod::kWalks) result.walks = walks.value_or(kUsualWalks);
  }
  if (result.method == PprMethod::kExact) result.tolerance = tolerance.value_or(kUsualTolerance);
  result.refine = refine && !max_steps;
  return result;
}

}  // namespace graphbsp
