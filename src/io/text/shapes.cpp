// Graphs and sets that are written in other ways than a pair to a row, and would pass for a table.
#include <algorithm>

#include "src/io/text/grid.hpp"

namespace graphbsp {
namespace {

/// Numbers only, and either too wide for edges or with zeros in place of both ends.
bool is_matrix(const Grid& grid, std::size_t first) {
  constexpr std::size_t kWidestEdgeList = 16;
  const bool labelled = grid.header && !Cells(grid.body, 0).are_numbers();
  const std::size_t begin = labelled ? 1 : first;
  if (grid.width < begin + (labelled ? 3 : 4)) return false;
  std::array<std::size_t, 2> zeros{};
  bool zero_diagonal = grid.body.size() == grid.width - begin;
  for (std::size_t i = 0; i < grid.body.size(); ++i) {
    const Row& row = grid.body[i];
    const auto is_zero = [&](std::size_t at) {
      return try_id(row[begin + at], true) == VertexId{0};
    };
    if (row.cells.size() != grid.width ||
        !std::all_of(row.cells.begin() + begin, row.cells.end(), looks_numeric)) {
      return false;
    }
    for (const std::size_t end : {0, 1}) zeros[end] += is_zero(end) ? 1 : 0;
    zero_diagonal &= is_zero(i);
  }
  const bool sparse = grid.body.size() > 3 && 3 * std::min(zeros[0], zeros[1]) >= grid.body.size();
  const bool wide = grid.width > kWidestEdgeList && grid.body.size() <= grid.width;
  return sparse || wide || zero_diagonal || (labelled && first == 1);
}

/// `1:5,2:7` in the third field.
bool has_weighted_neighbors(const Row& row) {
  const Row parts = split_row(*row.line, row.line->text, kBlanks);
  const Row entries = split_row(*row.line, parts[2], ',');
  return entries.cells.size() > 1 && std::ranges::all_of(entries.cells, [](std::string_view entry) {
           const std::size_t colon = entry.find(':');
           return colon != std::string_view::npos && looks_numeric(entry.substr(colon + 1));
         });
}

/// Rows of vertices alone, of very different lengths.
bool is_ragged(const Grid& grid) {
  const bool numbers = Cells(grid.body, 0).are_numbers() && Cells(grid.body, 1).are_numbers();
  std::set<std::size_t> lengths;
  for (const Row& row : grid.body) {
    if (numbers && !std::ranges::all_of(row.cells, is_all_digits)) return false;
    lengths.insert(numbers ? row.cells.size() : row.width);
  }
  return *lengths.rbegin() >= std::max<std::size_t>(4, *lengths.begin() + 2);
}

void check_seed_sets(const Grid& grid) {
  const auto long_row =
      std::ranges::find_if(grid.body, [](const Row& row) { return row.cells.size() > 3; });
  // In `name 1,2,3` the name would swallow the first member.
  const bool swallowed =
      Cells(grid.body, 0).never_repeat() && std::ranges::all_of(grid.body, [](const Row& row) {
        return row[0].contains(' ') && row.line->text.find_first_of("\t\"") == std::string::npos;
      });
  if (long_row == grid.body.end() && !swallowed) return;
  throw grid.ask(
      "these rows may not be `set vertex [weight]`",
      {{"", "Give each member a line of its own, and put a header above further columns"},
       {"", "For `set description member...` in GMT, end the file's name in .gmt"}},
      swallowed ? nullptr : &*long_row);
}

}  // namespace

void refuse_stray_marks(const std::string& file, Rows rows) {
  const auto is_marked = [](const Row& row) {
    const std::size_t bracket = std::string_view("([{").find(row[0].empty() ? ' ' : row[0][0]);
    return row[0].ends_with(':') || (bracket != std::string_view::npos &&
                                     row[0].find(")]}"[bracket]) == std::string_view::npos);
  };
  if (rows.empty() || !std::ranges::all_of(rows, is_marked)) return;
  throw question(file, rows, "brackets or colons would become part of the names",
                 {{"", "Save the file without them; --names would keep them in the names"}});
}

void check_shape(const Grid& grid, std::size_t first) {
  if (grid.body.empty()) return;
  if (!grid.has_edges()) return grid.header ? void() : check_seed_sets(grid);
  if (is_matrix(grid, first)) {
    throw grid.ask("this looks like a matrix",
                   {{"", "Save it with one edge on each line, or with scipy.io.mmwrite"},
                    {"", "If each row is an edge after all, --columns SRC,DST names its ends"}});
  }
  if (grid.header) return;
  if (const auto row = std::ranges::find_if(grid.body, has_weighted_neighbors);
      row != grid.body.end()) {
    throw grid.ask("this does not look like an edge list",
                   {{"--format dijkstra", "if a row is `vertex distance neighbor:weight,...`"}},
                   &*row);
  }
  if (grid.separator == kBlanks && std::ranges::any_of(grid.body, [](const Row& row) {
        return row.cells.size() > 3 && row.cells.back().starts_with('{');
      })) {
    throw grid.ask("more than two words stand before the {}, so the ends cannot be told",
                   {{"", "Write it with tabs: nx.write_edgelist(graph, path, delimiter='\\t')"}});
  }
  if (std::ranges::any_of(
          grid.body, [](const Row& row) { return row[1] == "{}" || row[1].starts_with("{'"); })) {
    throw grid.ask("attributes stand in place of a target, as in a multi-line adjacency list",
                   {{"", "Write it with nx.write_edgelist(graph, path)"}});
  }
  if (grid.request.ids != IdKind::kNamesAsTyped) refuse_stray_marks(grid.sample.file, grid.body);
  if (!is_ragged(grid)) return;
  const Cells second(grid.body, 1);
  if (second.words > 0 && second.shared_with(Cells(grid.body, 0)) == 0 && !second.never_repeat()) {
    throw grid.ask("the rows differ in length",
                   {{"--format sif", "if a row is `vertex kind neighbor...`"}});
  }
  throw grid.ask("the rows differ in length, as in an adjacency list",
                 {{"--format neighbors", "if a row is `vertex neighbor...`"},
                  {"--format adjlist", "if a row is `vertex count neighbor...`"},
                  {"", "If each row is one edge after all, --columns SRC,DST names its ends"}});
}

}  // namespace graphbsp
