// What the reader decided about the input. It is the same on every rank.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graphbsp/core/ids.hpp"
#include "graphbsp/io/graph_options.hpp"

namespace graphbsp {

struct InputReport {
  /// The options as they took effect, with what the input itself settled filled in.
  GraphOptions effective;
  /// The edges that the input lists, before any are merged or mirrored.
  std::uint64_t records = 0;
  /// Lines for the user: format, header, columns, weights, repeats merged.
  std::vector<std::string> summary;
  /// The vertices at distance 0 in a `dijkstra` file, in rising order.
  std::vector<VertexId> sources;
  /// Why the graph lacks weights that the input has; empty if it does not.
  std::string weights_left_out;
};

}  // namespace graphbsp
