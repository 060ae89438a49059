#include "src/io/text/grid.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

namespace graphbsp {

Kinds::Kinds(Rows rows, std::size_t column) {
  for (const Row& row : rows) {
    if (!row[column].empty()) ++(looks_numeric(row[column]) ? numbers : others);
  }
}

Cells::Cells(Rows rows, std::size_t column) : Kinds(rows, column) {
  for (const Row& row : rows) {
    if (!row[column].empty()) distinct.insert(row[column]);
    words += others > 0 && is_word(row[column]) ? 1 : 0;
  }
}

std::size_t Cells::shared_with(const Cells& other) const {
  return std::ranges::count_if(distinct, [&](auto cell) { return other.distinct.contains(cell); });
}

Error Grid::ask(std::string_view problem, const std::vector<Answer>& answers,
                const Row* first) const {
  std::vector<Answer> usable = answers;
  if (request.kind == TableKind::kPairs)
    usable = {{"", "Write rows `source vertex`, under the header `source,target`"}};
  if (unsure_of_header && request.kind == TableKind::kEdges)
    usable.push_back({"", "Add --header if the first row is a header, else --no-header"});
  if (first == nullptr)
    first = body.empty() || body.data() == rows.data() ? rows.data() : body.data() - 1;
  std::vector<Row> shown_rows(first, rows.data() + rows.size());
  if (header && header->line->comment && first == rows.data())
    shown_rows.insert(shown_rows.begin(), *header);
  return question(sample.file, shown_rows, problem, usable);
}

bool Cells::are_bare_attributes() const {
  return !distinct.empty() && std::ranges::all_of(distinct, [](std::string_view cell) {
    return cell.starts_with('{') && weight_among_attributes(cell).empty();
  });
}

std::optional<std::size_t> numbered_column(std::string_view entry) {
  constexpr std::int64_t kMaxColumn = 1 << 20;
  const std::int64_t number = raw(try_id(entry).value_or(kNoId));
  return number < 1 || number > kMaxColumn ? std::nullopt : std::optional<std::size_t>(number - 1);
}

std::optional<std::size_t> column_headed(const Row& header, std::string_view heading) {
  auto found = std::ranges::find(header.cells, heading);
  if (found == header.cells.end()) {
    found = std::ranges::find_if(header.cells,
                                 [&](auto cell) { return boost::iequals(cell, heading); });
  }
  return found == header.cells.end() ? std::nullopt
                                     : std::optional<std::size_t>(found - header.cells.begin());
}

std::optional<Ends> headed_ends(const Row& header) {
  const std::size_t width = header.cells.size();
  const auto find = [&](Heading heading) -> std::size_t {
    return std::ranges::find(header.cells, heading, classify_heading) - header.cells.begin();
  };
  const Ends ends{find(Heading::kSource), find(Heading::kTarget)};
  if (ends[0] < width && ends[1] < width) return ends;
  // Only the leading columns count. Later pairs of headings, such as name1 and name2, are more
  // often attributes of the ends.
  constexpr std::size_t kLeadingColumns = 4;
  for (std::size_t j = 1; j < std::min(width, kLeadingColumns); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      if (head_two_ends(header[i], header[j])) return Ends{i, j};
    }
  }
  for (std::size_t i = 0; i < std::min(width, kJudgedColumns); ++i) {
    for (std::size_t j = 0; j < std::min(width, kJudgedColumns); ++j) {
      if (head_source_and_target(header[i], header[j])) return Ends{i, j};
    }
  }
  return std::nullopt;
}

}  // namespace graphbsp
