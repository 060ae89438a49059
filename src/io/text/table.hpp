// Works out from its start how a table is to be read: edge lists, vertex lists and seed sets.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graphbsp/io/graph_options.hpp"
#include "src/io/text/sample.hpp"
#include "src/io/text/table_rows.hpp"

namespace graphbsp {

struct Table;

enum class TableKind { kEdges, kList, kSeedSets };

enum class IdKind {
  kEither,
  kNumbers,
  kNames,
  kNamesAsTyped  // --names: also 12.0 and #tag
};

struct TableRequest {
  TableKind kind = TableKind::kEdges;
  IdKind ids = IdKind::kEither;
  std::string columns{};
  std::optional<bool> header{};
  std::optional<char> separator{};
  WeightUse weights = WeightUse::kIgnored;
  bool third_is_weight = false;       // whatever other columns there are
  const Table* first_part = nullptr;  // of a table in several files
};

/// A first row that may give the numbers of vertices and edges instead of an edge.
struct LeadingCounts {
  std::uint64_t vertices;
  std::uint64_t edges;
  std::uint64_t line;
};

struct Table {
  TableLayout layout;
  BodyStart body;
  bool has_rows = false;
  std::vector<std::string> header;
  std::uint64_t header_line = 0;  // 0 if this file has none
  std::size_t titles = 0;
  std::optional<std::size_t> weight_column;  // used or not
  bool weight_unclear = false;
  std::optional<LeadingCounts> counts;
  /// Quoted text may span lines, so the file cannot be cut at just any line end.
  bool rows_span_lines = false;
};

/// Only peeks at `text`, but may stack a filter on it.
Table inspect_table(StreamPtr& text, const TableRequest& request);

/// "column 3 ('cost')"
std::string describe_column(const Table& table, std::size_t column);

/// Numbers or names: a few words among numbers are mistakes, not names.
bool are_names(std::size_t words, std::size_t numbers);

}  // namespace graphbsp
