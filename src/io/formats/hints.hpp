// What the start of an edge list suggests about the whole, beyond how to parse it.
#pragma once

#include <optional>

#include "src/io/text/table.hpp"

namespace graphbsp {

/// A first row that may give the numbers of vertices and edges instead of an edge.
struct LeadingCounts {
  std::uint64_t vertices;
  std::uint64_t edges;
  std::uint64_t line;
};

std::optional<LeadingCounts> leading_counts(const Sample& sample, const Table& table);

/// Signs that the user may have forgotten an option.
struct Hints {
  bool undirected = false;       // a comment or a column says so
  bool users_and_items = false;  // by the headings, and both are numbers
};

Hints find_hints(const Sample& sample, const Table& table);

}  // namespace graphbsp
