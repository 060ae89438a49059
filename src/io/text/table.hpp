// Works out from its start how a table is to be read. docs/input.md has the rules.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graphbsp/io/graph_options.hpp"
#include "src/io/text/sample.hpp"
#include "src/io/text/table_rows.hpp"

namespace graphbsp {

/// Only for kEdges can the user settle an ambiguity with options such as --header and --columns.
enum class TableKind { kEdges, kPairs, kSeedSets, kList };

/// kNamesAsTyped is for --names: 12.0 is not shortened to 12, and #tag is no comment.
enum class IdKind { kEither, kNumbers, kNames, kNamesAsTyped };

/// A first row of names that the sample cannot settle. It is kept out of the body until all other
/// names are known.
struct HeldRow {
  std::string text;
  std::uint64_t line = 0;
  bool edge_if_names_recur = true;
  bool header_otherwise = false;
  std::string question;  // for the cases that those two leave open
};

struct Table {
  std::string file;
  TableLayout layout;
  BodyStart body;
  bool has_rows = false;
  std::vector<std::string> header;
  std::uint64_t header_line = 0;  // 0 if this file has none
  std::size_t titles = 0;
  std::optional<HeldRow> held;
  bool ends_are_headed = false;              // plainly, as by source and target
  std::optional<std::size_t> weight_column;  // used or not
  std::string weight_question;               // for a job that needs weights, if they are unclear
  /// Quoted text may span lines, so the file cannot be cut at just any line end.
  bool rows_span_lines = false;
};

struct TableRequest {
  TableKind kind = TableKind::kEdges;
  IdKind ids = IdKind::kEither;
  bool bipartite = false;
  std::string columns{};  // for pairs: the graph's headings, which their header may lack
  std::optional<bool> header{};
  bool typed = false;  // the text shows typed columns, below their headings
  std::optional<char> separator{};
  WeightUse weights = WeightUse::kIgnored;
  bool third_is_weight = false;       // whatever other columns there are
  const Table* first_part = nullptr;  // of a table in several files
  /// For a list, where the graph is known: asked about the cells of its top rows.
  std::function<bool(std::string_view)> is_vertex{};
};

/// Only peeks at `text`, but may stack a filter on it. Throws a question where the rules leave one.
Table inspect_table(StreamPtr& text, const TableRequest& request);

/// "column 3 ('cost')"
std::string describe_column(const Table& table, std::size_t column);
/// "header: line 3; title rows skipped: 1"
std::string describe_header(const Table& table);

}  // namespace graphbsp
