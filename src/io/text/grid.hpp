// The first rows of a table, and the steps that apply the rules to them, in their order.
#pragma once

#include <set>
#include <span>

#include "src/io/text/headings.hpp"
#include "src/io/text/question.hpp"
#include "src/io/text/table.hpp"

namespace graphbsp {

using Rows = std::span<const Row>;
using Ends = std::array<std::size_t, 2>;

/// The columns that are compared with one another.
inline constexpr std::size_t kJudgedColumns = 32;
/// Over fewer rows, a column may never repeat by chance.
inline constexpr std::size_t kRowsBeyondChance = 10;

/// How many of a column's cells are numbers.
struct Kinds {
  Kinds(Rows rows, std::size_t column);
  bool are_numbers() const { return numbers > 0 && numbers >= others; }

  std::size_t numbers = 0;
  std::size_t others = 0;  // that are not empty
};

/// A closer look, which most parts of a table in many files do not need.
struct Cells : Kinds {
  Cells(Rows rows, std::size_t column);
  bool never_repeat() const { return distinct.size() == numbers + others; }
  /// NetworkX's `{...}`, without a weight.
  bool are_bare_attributes() const;
  /// How many distinct values the two have in common.
  std::size_t shared_with(const Cells& other) const;

  std::size_t words = 0;  // among the others
  std::set<std::string_view> distinct;
};

struct Grid {
  const TableRequest& request;
  const Sample& sample;
  char separator;
  std::vector<Row> rows;
  std::size_t width;                 // of most rows
  std::vector<std::string> asked{};  // the entries of --columns
  /// For pairs: how the graph heads the sources and the vertices, if it does.
  std::vector<std::string> graph_headings{};
  std::optional<Row> header{};
  Rows body{};
  bool unsure_of_header = false;

  bool has_edges() const { return request.kind <= TableKind::kPairs; }
  std::size_t key_count() const { return request.kind == TableKind::kList ? 1 : 2; }
  Heading heading(std::size_t column) const {
    return header ? classify_heading((*header)[column]) : Heading::kUnknown;
  }
  /// Shows the rows from `first` on, by default from the header on.
  Error ask(std::string_view problem, const std::vector<Answer>& answers,
            const Row* first = nullptr) const;
};

/// Sets `header` and `body`, and what the table says of its top.
void find_header(Grid& grid, Table& table);
/// Sets the table's keys and its weight column.
void choose_columns(const Grid& grid, Table& table);
/// Asks if the rows hold a graph in another way than an edge each, from column `first` on.
void check_shape(const Grid& grid, std::size_t first);

/// `(1, 2)` or `1: 2` in every row, whose marks would end up in the names.
void refuse_stray_marks(const std::string& file, Rows rows);

/// From 0, for an entry of --columns that is a number.
std::optional<std::size_t> numbered_column(std::string_view entry);
/// The column with that heading: as typed if there is one, else in any letter case.
std::optional<std::size_t> column_headed(const Row& header, std::string_view heading);
/// The first two columns that are plainly headed as ends; source and target take precedence.
std::optional<Ends> headed_ends(const Row& header);

}  // namespace graphbsp
