// Short texts that tell one input from another, in any release.
#pragma once

#include <filesystem>
#include <string>

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

/// Collective. Covers ids, edges, weights and names, and not where or how they were read.
std::string fingerprint(const Graph& graph);

std::string fingerprint(const std::filesystem::path& file);

}  // namespace graphbsp
