#include "src/io/text/choose_columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "src/io/text/headings.hpp"
#include "src/io/text/other_shapes.hpp"
#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kMaxColumn = 1 << 20;

std::string listed(const Row& header) {
  std::vector<std::string> headings(header.cells.size());
  std::transform(header.cells.begin(), header.cells.end(), headings.begin(), shown);
  return fmt::to_string(fmt::join(headings, ", "));
}

std::size_t asked_column(const std::string& file, const std::optional<Row>& header,
                         const std::string& entry) {
  if (const auto column = numbered_column(entry)) return *column;
  if (!header) {
    throw bad_input("--columns: {} has no header with a column {}; give numbers, counted from 1",
                    file, shown(entry));
  }
  if (const auto column = column_headed(*header, entry)) return *column;
  throw bad_input("--columns: {} has no column {}; it has {}", file, shown(entry), listed(*header));
}

std::vector<std::size_t> columns_of(const std::vector<Heading>& headings, Heading wanted) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (headings[column] == wanted) columns.push_back(column);
  }
  return columns;
}

/// The first two columns, unless the header plainly says that they are something else.
std::array<std::size_t, 2> default_ends(const std::string& file, const Row& header,
                                        std::vector<Heading> headings) {
  const std::size_t first = has_row_labels(header) && header.width > 2 ? 1 : 0;
  std::array ends{first, first + 1};
  headings.resize(std::max(headings.size(), first + 2));
  const std::vector<std::size_t> sources = columns_of(headings, Heading::kSource);
  const std::vector<std::size_t> targets = columns_of(headings, Heading::kTarget);
  const bool headed = !sources.empty() && !targets.empty();
  if (headed) ends = {sources[0], targets[0]};

  for (const std::size_t column : {first, first + 1}) {
    const Heading heading = headings[column];
    const bool quantity = heading == Heading::kWeight || heading == Heading::kTime;
    const bool can_be_passed = quantity || heading == Heading::kMeasure ||
                               heading == Heading::kAttribute || heading == Heading::kSource ||
                               heading == Heading::kTarget || boost::iequals(header[column], "id");
    const bool taken = column == ends[0] || column == ends[1];
    // A comment's words may fall above the columns by chance.
    const bool doubtful =
        taken ? quantity && header.width > 2 && !header.line->comment : !can_be_passed;
    if (doubtful) {
      throw bad_input("{} has the columns {}: say with --columns SRC,DST which two are the ends",
                      file, listed(header));
    }
  }
  return ends;
}

void find_weight(const std::optional<Row>& header, const std::vector<Heading>& headings,
                 std::span<const Row> body, Columns& columns) {
  std::size_t width = 0;
  for (const Row& row : body) width = std::max(width, row.cells.size());
  std::vector<std::size_t> further;
  std::vector<Heading> further_headings;
  std::size_t counted = 0;
  for (std::size_t column = 0; column < std::max(width, headings.size()); ++column) {
    const bool row_labels = column == 0 && header && has_row_labels(*header);
    counted += row_labels ? 0 : 1;
    if (row_labels || column == columns.ends[0] || column == columns.ends[1]) continue;
    further.push_back(column);
    further_headings.push_back(column < headings.size() ? headings[column] : Heading::kUnknown);
  }
  for (const Heading heading : {Heading::kWeight, Heading::kMeasure}) {
    const std::vector<std::size_t> found = columns_of(further_headings, heading);
    if (found.empty()) continue;
    const std::optional<std::size_t> plain = column_headed(*header, "weight");
    if (found.size() == 1) {
      columns.weight = further[found[0]];
    } else if (plain && std::count(further.begin(), further.end(), *plain) > 0) {
      columns.weight = plain;
    }
    columns.weight_unclear = !columns.weight;
    return;
  }
  if (columns_of(further_headings, Heading::kTime).size() == further.size()) return;
  const auto lacks_weight = [&](const Row& row) {
    return row[further[0]].starts_with('{') &&
           row[further[0]].find("'weight'") == std::string::npos;
  };
  if (counted == 3 && further.size() == 1 &&
      further[0] > std::max(columns.ends[0], columns.ends[1])) {
    if (!std::all_of(body.begin(), body.end(), lacks_weight)) columns.weight = further[0];
  } else {
    columns.weight_unclear = true;
  }
}

}  // namespace

bool has_row_labels(const Row& header) { return header[0].empty() || header[0] == "Unnamed: 0"; }

std::vector<std::string> split_columns_option(const std::string& option) {
  std::vector<std::string> entries;
  if (option.empty()) return entries;
  Fields fields(option, ',');
  for (Field field; fields.next(field);) entries.emplace_back(field.text);
  const auto is_wrong = [](const std::string& entry) {
    return entry.empty() || (looks_numeric(entry) && !numbered_column(entry));
  };
  if (entries.size() < 2 || entries.size() > 3 ||
      std::any_of(entries.begin(), entries.end(), is_wrong)) {
    throw bad_input("--columns {}: give SRC,DST or SRC,DST,WEIGHT, as headings or numbers from 1",
                    shown(option));
  }
  return entries;
}

std::optional<std::size_t> numbered_column(const std::string& entry) {
  const std::optional<VertexId> number = try_id(entry);
  if (!number || raw(*number) < 1 || raw(*number) > std::int64_t{kMaxColumn}) return std::nullopt;
  return raw(*number) - 1;
}

std::size_t choose_list_column(const std::string& file, const std::optional<Row>& header,
                               std::span<const Row> body) {
  if (!header) return 0;
  const std::size_t first = has_row_labels(*header) ? 1 : 0;
  const auto holds_ids = [&](std::size_t column) {
    const Heading heading = classify_heading((*header)[column]);
    return heading == Heading::kVertex || heading == Heading::kSource ||
           heading == Heading::kTarget;
  };
  if (header->line->comment || body.empty() || holds_ids(first) || !try_id(body[0][first]))
    return first;
  // Ranks and row numbers would pass for ids.
  for (std::size_t column = first + 1; column < header->cells.size(); ++column) {
    if (!holds_ids(column) || !try_id(body[0][column])) continue;
    throw bad_input(
        "{} has the columns {}: the vertices must come first, under a heading such as `id`", file,
        listed(*header));
  }
  return first;
}

Columns choose_seed_columns(const std::string& file, const std::optional<Row>& header,
                            std::span<const Row> body) {
  if (!header) {
    for (const Row& row : body) {
      if (row.cells.size() <= 3) continue;
      throw error_at(file, row.line->number(),
                     fmt::format("{} is not `set vertex [weight]`: give each member a line of its "
                                 "own, and put a header above further columns",
                                 shown(row.line->text)));
    }
    refuse_members_on_one_line(file, body);
    return {{0, 1}, 2};
  }
  Columns columns;
  std::vector<std::size_t> others;
  for (std::size_t column = has_row_labels(*header) ? 1 : 0;
       others.size() < 3 || column < header->cells.size(); ++column) {
    const Heading heading = classify_heading((*header)[column]);
    if (!columns.weight && (heading == Heading::kWeight || heading == Heading::kMeasure)) {
      columns.weight = column;
    } else {
      others.push_back(column);
    }
  }
  const auto names_sets = [&](std::size_t column) {
    return boost::icontains((*header)[column], "set");
  };
  if (names_sets(others[1]) && !names_sets(others[0])) std::swap(others[0], others[1]);
  columns.ends = {others[0], others[1]};
  if (columns.weight) return columns;

  others.erase(others.begin(), others.begin() + 2);
  std::erase_if(others, [&](std::size_t column) {
    const auto is_number = [&](const Row& row) { return looks_numeric(row[column]); };
    const auto is_empty = [&](const Row& row) { return row[column].empty(); };
    return classify_heading((*header)[column]) != Heading::kUnknown ||
           (std::none_of(body.begin(), body.end(), is_number) &&
            !std::all_of(body.begin(), body.end(), is_empty));
  });
  if (others.size() > 1) {
    throw bad_input(
        "{} has the columns {}: head the one that weighs the members `weight`, or keep only the "
        "first two",
        file, listed(*header));
  }
  if (!others.empty()) columns.weight = others[0];
  return columns;
}

Columns choose_columns(const std::string& file, const std::optional<Row>& header,
                       std::span<const Row> body, const std::vector<std::string>& asked) {
  std::vector<Heading> headings;
  if (header) {
    for (const std::string_view cell : header->cells) headings.push_back(classify_heading(cell));
  }
  Columns columns;
  if (!asked.empty()) {
    columns.ends = {asked_column(file, header, asked[0]), asked_column(file, header, asked[1])};
  } else if (header) {
    columns.ends = default_ends(file, *header, headings);
  }
  if (asked.size() == 3) {
    columns.weight = asked_column(file, header, asked[2]);
  } else {
    find_weight(header, headings, body, columns);
  }
  if (columns.ends[0] == columns.ends[1] || columns.weight == columns.ends[0] ||
      columns.weight == columns.ends[1]) {
    throw bad_input("--columns names one column of {} twice", file);
  }
  return columns;
}

}  // namespace graphbsp
