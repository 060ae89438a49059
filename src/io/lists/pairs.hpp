// What a job needs to know of a table of pairs, beside `read_pairs`.
#pragma once

#include <cstdint>
#include <string>

#include "graphbsp/core/footprint.hpp"
#include "graphbsp/graph/share.hpp"
#include "graphbsp/io/input_report.hpp"

namespace graphbsp {

/// For PairColumns: the headings of the graph's two ends, written as for --columns, or nothing.
std::string headings_of_ends(const InputReport& graph);

/// About how many rows a file or a folder has, without reading all of a large one; 0 for a pipe.
/// Not collective.
std::uint64_t estimate_rows(const std::string& path, const std::string& encoding);

/// Of reading so many pairs, and of holding them.
Footprint pairs_footprint(const GraphShare& share, std::uint64_t pairs);

}  // namespace graphbsp
