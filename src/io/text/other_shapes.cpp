#include "src/io/text/other_shapes.hpp"

#include <algorithm>
#include <set>

#include "src/io/bytes/decompress.hpp"
#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

using Rows = std::span<const Row>;

/// Whether the third column has vertices of the first, and the second has none of either.
bool links_first_to_third(Rows body) {
  std::set<std::string_view> firsts;
  std::set<std::string_view> seconds;
  for (const Row& row : body) {
    firsts.insert(row[0]);
    seconds.insert(row[1]);
  }
  std::size_t linked = 0;
  for (const Row& row : body) {
    if (seconds.contains(row[0]) || seconds.contains(row[2])) return false;
    // A rating may equal a user's number by chance.
    linked += firsts.contains(row[2]) && !looks_numeric(row[2]);
  }
  return linked > 0;
}

}  // namespace

void refuse_adjacency_list(const std::string& file, Rows body) {
  std::set<std::size_t> widths;
  for (const Row& row : body) {
    const auto is_id = [](std::string_view cell) {
      return try_id(cell) && cell.find_first_of(".,") == std::string_view::npos;
    };
    if (!std::all_of(row.cells.begin(), row.cells.end(), is_id)) return;
    widths.insert(row.cells.size());
  }
  if (widths.size() < 3 || *widths.rbegin() < 4) return;
  throw bad_input(
      "{} has rows of {} to {} numbers: for an adjacency list give --format neighbors or adjlist, "
      "and for an edge list --columns 1,2",
      file, *widths.begin(), *widths.rbegin());
}

void refuse_dijkstra_file(const std::string& file, Rows body) {
  for (const Row& row : body) {
    const Row parts = split_row(*row.line, row.line->text, kBlanks);
    const std::vector<std::string_view> entries = split_row(*row.line, parts[2], ',').cells;
    const auto is_weighted_neighbor = [](std::string_view entry) {
      const std::size_t colon = entry.find(':');
      return colon != std::string_view::npos && looks_numeric(entry.substr(colon + 1));
    };
    if (entries.size() < 2 || !std::all_of(entries.begin(), entries.end(), is_weighted_neighbor))
      continue;
    throw error_at(file, row.line->number(),
                   "this looks like `vertex distance neighbor:weight,...`: give --format dijkstra, "
                   "or for an edge list --columns 1,2");
  }
}

void refuse_matrix(const std::string& file, Rows body) {
  constexpr std::size_t kWidestEdgeList = 16;
  const std::size_t width = body[0].width;
  if (width < 4 || body.size() > width) return;
  std::size_t zeros = 0;
  for (const Row& row : body) {
    if (row.width != width || !std::all_of(row.cells.begin(), row.cells.end(), looks_numeric))
      return;
    zeros += std::count_if(row.cells.begin(), row.cells.end(),
                           [](std::string_view cell) { return try_id(cell, true) == VertexId{0}; });
  }
  const bool sparse_square = body.size() == width && 4 * zeros >= width * width;
  if (width <= kWidestEdgeList && !sparse_square) return;
  throw bad_input(
      "{} looks like a matrix with {} columns: save it with one edge on each line, or if it has "
      "that already give --columns 1,2",
      file, width);
}

void refuse_punctuation(const std::string& file, Rows body) {
  const auto has_stray_mark = [](const Row& row) {
    const std::string_view cell = row[0];
    if (cell.ends_with(':')) return true;
    const std::size_t kind = std::string_view("([{").find(cell.empty() ? ' ' : cell[0]);
    return kind != std::string_view::npos && cell.find(")]}"[kind]) == std::string_view::npos;
  };
  if (body.empty() || !std::all_of(body.begin(), body.end(), has_stray_mark)) return;
  throw error_at(file, body[0].line->number(),
                 fmt::format("{} would be a vertex's name: save the edges without brackets and "
                             "colons, or give --names",
                             shown(body[0][0])));
}

void refuse_members_on_one_line(const std::string& file, Rows body) {
  std::set<std::string_view> sets;
  for (const Row& row : body) {
    const std::string_view text = row.line->text;
    const bool two_words = row[0].find(' ') != std::string_view::npos;
    const bool set_apart = text.find_first_of("\t\"") != std::string_view::npos;
    if (!two_words || set_apart || !sets.insert(row[0]).second) return;
  }
  if (body.empty()) return;
  throw error_at(file, body[0].line->number(),
                 fmt::format("{} could be a set's name, or a name and a first member: give each "
                             "member a line of its own, or put a header above the rows",
                             shown(body[0][0])));
}

void refuse_triples(const std::string& file, Rows body) {
  if (std::any_of(body.begin(), body.end(), [](const Row& row) { return row[2].empty(); })) return;
  const auto has_arrow = [](const Row& row) {
    return !row[1].empty() && row[1].find_first_not_of("<->=") == std::string_view::npos;
  };
  if (ending_of(file) != ".sif" && !std::all_of(body.begin(), body.end(), has_arrow) &&
      !links_first_to_third(body)) {
    return;
  }
  throw error_at(file, body[0].line->number(),
                 fmt::format("{} looks like the kind of an edge, between its ends: give --columns "
                             "1,3, or if it is a vertex --columns 1,2",
                             shown(body[0][1])));
}

}  // namespace graphbsp
