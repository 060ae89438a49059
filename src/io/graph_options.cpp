#include "graphbsp/io/graph_options.hpp"

#include <fmt/ranges.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/ids.hpp"

namespace graphbsp {
namespace {

constexpr std::array<std::string_view, 13> kFormatNames{
    "edgelist", "adjlist",      "neighbors",  "dijkstra", "mtx", "metis",  "dimacs",
    "bin",      "bin-weighted", "bin-degree", "sif",      "npy", "parquet"};

}  // namespace

GraphFormat format_named(std::string_view name) {
  for (std::size_t i = 0; i < kFormatNames.size(); ++i) {
    if (boost::iequals(name, kFormatNames[i])) return static_cast<GraphFormat>(i);
  }
  throw bad_input("unknown format '{}'; the formats are {}", name, fmt::join(kFormatNames, ", "));
}

std::string_view name_of(GraphFormat format) { return kFormatNames[raw(format)]; }

}  // namespace graphbsp
