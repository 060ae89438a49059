#include "graphbsp/core/error.hpp"
#include "graphbsp/walk/ppr_engine.hpp"

namespace graphbsp {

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
  const auto imply = [&](bool given, PprMethod implied) {
    if (!given) return;
    if (result.method != PprMethod::kAuto && result.method != implied) {
      throw bad_input("the options fix the effort of one method, and ask for another method");
    }
    result.method = implied;
  };
  const bool counts_walks = walks || !refine || max_steps;
  imply(counts_walks, PprMethod::kWalks);
  imply(epsilon.has_value(), PprMethod::kPush);
  imply(tolerance.has_value(), PprMethod::kExact);
  if (counts_walks) result.walks = walks.value_or(kUsualWalks);
  if (result.method == PprMethod::kExact) result.tolerance = tolerance.value_or(kUsualTolerance);
  result.refine = refine && !max_steps;
  return result;
}

}  // namespace graphbsp
