#include "src/io/formats/hints.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <set>

#include "src/io/text/headings.hpp"

namespace graphbsp {

std::optional<LeadingCounts> leading_counts(const Sample& sample, const Table& table) {
  const std::vector<Row> rows = split_rows(sample, table.layout.separator);
  if (rows.size() <= table.titles) return {};
  const Row& first = rows[table.titles];
  const bool matrix = first.cells.size() == 3 && first[0] == first[1];
  const auto vertices = try_id(first[0]);
  const auto edges = try_id(first[matrix ? 2 : 1]);
  if (!vertices || !edges || raw(*edges) == 0 || (first.cells.size() != 2 && !matrix)) return {};
  if (sample.whole) {
    // In a few rows an edge can equal the counts by chance, so they must be exact.
    constexpr std::size_t kBeyondChance = 20;
    std::set<VertexId> ids;
    for (const Row& row : std::span(rows).subspan(table.titles + 1)) {
      for (const std::size_t column : {0, 1}) ids.insert(try_id(row[column]).value_or(kNoId));
    }
    const bool spans_ids = rows.size() - table.titles > kBeyondChance &&
                           (*ids.rbegin() == *vertices || raw(*ids.rbegin()) == raw(*vertices) - 1);
    if (std::ssize(ids) != raw(*vertices) && !spans_ids) return {};
  }
  return LeadingCounts{static_cast<std::uint64_t>(raw(*vertices)),
                       static_cast<std::uint64_t>(raw(*edges)), first.line->number()};
}

Hints find_hints(const Sample& sample, const Table& table) {
  const std::array<std::uint32_t, 2>& keys = table.layout.keys;
  const auto says_undirected = [&](const SampleLine& line) {
    if (line.comment)
      return boost::icontains(line.text, "undirected") || boost::icontains(line.text, " symmetric");
    const Row row = split_row(line, line.text, table.layout.separator);
    return row.cells.size() > 2 && std::ranges::any_of(row.cells, [](std::string_view cell) {
             return boost::iequals(cell, "undirected");
           });
  };
  Hints hints{std::ranges::any_of(sample.lines, says_undirected)};
  if (table.layout.names || std::max(keys[0], keys[1]) >= table.header.size()) return hints;
  const auto [user, item] = std::minmax(
      {classify_heading(table.header[keys[0]]), classify_heading(table.header[keys[1]])});
  hints.users_and_items = user == Heading::kUser && item == Heading::kItem;
  return hints;
}

}  // namespace graphbsp
