// What --dry-run prints.
#pragma once

#include <string>

#include "src/run/plan.hpp"

namespace graphbsp {

/// `present_ranks` are those that run now, which may be fewer than the plan is for.
std::string describe(const Plan& plan, const GraphSizes& graph, ResultFormat format,
                     int present_ranks);

}  // namespace graphbsp
