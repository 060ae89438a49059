// What a visited vertex sends along its edges. Both ways of refining use it, and so agree in every
// bit.
#pragma once

#include "src/ppr/records.hpp"

namespace graphbsp::ppr {

struct Flow {
  /// `visit` has all visits to its vertex.
  static Flow from(const Visit& visit, double damping, double out_weight) {
    return {visit.mass * damping, visit.deviation * damping, out_weight > 0 ? out_weight : 1};
  }

  /// Where there are no weights.
  VisitSum along_each_edge() const {
    return {static_cast<Mass>(mass / out_weight), static_cast<Mass>(deviation / out_weight)};
  }
  VisitSum along(Weight weight) const {
    const double share = weight / out_weight;
    return {static_cast<Mass>(mass * share), static_cast<Mass>(deviation * share)};
  }

  double mass;
  double deviation;
  double out_weight;
};

}  // namespace graphbsp::ppr
