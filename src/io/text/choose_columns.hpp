// Which columns of a table hold the ends of an edge and its weight.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/io/text/find_header.hpp"

namespace graphbsp {

/// --columns, split at its commas; empty if it was not given.
std::vector<std::string> split_columns_option(const std::string& option);
/// From 0, for an entry of --columns that is a number.
std::optional<std::size_t> numbered_column(const std::string& entry);

/// pandas and R put the rows' numbers in front, under no heading.
bool has_row_labels(const Row& header);

struct Columns {
  std::array<std::size_t, 2> ends{0, 1};
  std::optional<std::size_t> weight;
  /// There are further columns, and one of them may well be a weight.
  bool weight_unclear = false;
};

/// The first column but for row numbers. Refuses a list whose header puts the vertices elsewhere.
std::size_t choose_list_column(const std::string& file, const std::optional<Row>& header,
                               std::span<const Row> body);

/// The set and the vertex as the two ends.
Columns choose_seed_columns(const std::string& file, const std::optional<Row>& header,
                            std::span<const Row> body);

Columns choose_columns(const std::string& file, const std::optional<Row>& header,
                       std::span<const Row> body, const std::vector<std::string>& asked);

}  // namespace graphbsp
