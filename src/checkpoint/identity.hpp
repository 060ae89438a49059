// What a result depends on. Checkpoints and parts belong together only where theirs agree.
#pragma once

#include <map>
#include <string>

namespace graphbsp {

/// By "job", "graph", and options such as "--walks".
using Identity = std::map<std::string, std::string>;

/// The first difference, as "--walks 10, and this run has --walks 20"; empty if none.
std::string difference(const Identity& theirs, const Identity& ours,
                       const std::string& our_name = "this run");

}  // namespace graphbsp
