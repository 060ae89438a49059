// The files that the user's paths stand for.
#pragma once

#include <string>
#include <vector>

#include "graphbsp/io/graph_options.hpp"

namespace graphbsp {

/// Hadoop and Spark leave _SUCCESS and .crc files beside the parts.
bool is_part_name(const std::string& name);
/// A folder's parts, in it and below, in order. Any other path stands for itself.
std::vector<std::string> files_of(const std::string& path);
/// Those of all the graph's paths.
std::vector<std::string> list_files(const GraphOptions& options);

}  // namespace graphbsp
