#include "src/io/text/table.hpp"

#include <algorithm>

#include "src/io/text/grid.hpp"

namespace graphbsp {
namespace {

template <class Test>
std::size_t count_cells(Rows rows, std::size_t column, Test&& test) {
  return std::ranges::count_if(rows, [&](const Row& row) { return test(row[column]); });
}

std::vector<std::string> split_columns_option(const std::string& option) {
  std::vector<std::string> entries;
  Fields fields(option, ',');
  for (Field field; !option.empty() && fields.next(field);) entries.emplace_back(field.text);
  const auto is_wrong = [](const std::string& entry) {
    return entry.empty() || (looks_numeric(entry) && !numbered_column(entry));
  };
  if (entries.size() == 1 || entries.size() > 3 || std::ranges::any_of(entries, is_wrong)) {
    throw bad_input("--columns {}: give SRC,DST or SRC,DST,WEIGHT, as headings or numbers from 1",
                    shown(option));
  }
  return entries;
}

char separator_for(const Sample& sample, const TableRequest& request) {
  if (request.separator) return *request.separator;
  // A part may be too short to tell.
  const char earlier =
      request.first_part != nullptr ? request.first_part->layout.separator : kBlanks;
  const bool fits = earlier != kBlanks && usual_width(split_rows(sample, earlier)) > 1;
  return fits ? earlier : choose_separator(sample);
}

/// Among names, `#ai,ann` may be a row or a header, so the rules must see it.
Grid split_into_grid(Sample& sample, char separator, const TableRequest& request) {
  const bool as_typed = request.ids == IdKind::kNamesAsTyped;
  if (as_typed && std::ranges::all_of(sample.lines, &SampleLine::comment)) {
    for (SampleLine& line : sample.lines) line.comment = line.text.substr(1).starts_with(' ');
    separator = separator_for(sample, request);
  }
  TableLayout layout{.separator = separator};
  std::vector<Row> rows = split_rows(sample, layout.separator);
  layout.width = usual_width(rows);
  const bool names = request.ids != IdKind::kNumbers || request.kind == TableKind::kSeedSets;
  if (names && std::ranges::any_of(sample.lines, &SampleLine::comment) &&
      (!Kinds(rows, 0).are_numbers() || (as_typed && layout.separator != kBlanks))) {
    for (SampleLine& line : sample.lines) {
      const std::string_view content = content_of(line.text);
      if (!line.comment || !could_be_row(content, layout)) continue;
      line.comment = request.kind == TableKind::kList && request.is_vertex &&
                     !request.is_vertex(split_row(line, content, layout.separator)[0]);
    }
    rows = split_rows(sample, separator);
  }
  Grid grid{request, sample, separator, std::move(rows), layout.width};
  (request.kind == TableKind::kPairs ? grid.graph_headings : grid.asked) =
      split_columns_option(request.columns);
  return grid;
}

void decide_on_ids(const Grid& grid, TableLayout& layout) {
  const IdKind asked = grid.request.ids;
  bool names = false;
  std::size_t ids = 0;
  std::size_t with_decimals = 0;
  for (std::size_t key = 0; key < grid.key_count(); ++key) {
    const Kinds cells(grid.body, layout.keys[key]);
    // A few words among numbers are mistakes, not names.
    names |= cells.others > cells.numbers;
    layout.numbers_as_names[key] = cells.others == 0 && asked != IdKind::kNamesAsTyped;
    if (!cells.are_numbers()) continue;
    ids += cells.numbers;
    with_decimals += count_cells(grid.body, layout.keys[key], [](std::string_view cell) {
      return cell.find_first_of(".,") != std::string_view::npos;
    });
    for (const Row& row : grid.body) layout.note_padding(row[layout.keys[key]]);
  }
  names |= grid.key_count() == 2 && grid.body.size() > 1 && !layout.numbers_as_names[0] &&
           !layout.numbers_as_names[1] && std::ranges::none_of(grid.body, [&](const Row& row) {
             return looks_numeric(row[layout.keys[0]]) && looks_numeric(row[layout.keys[1]]);
           });
  layout.names = asked == IdKind::kEither ? names : asked != IdKind::kNumbers;
  if (grid.request.first_part != nullptr)
    layout.id_digits = grid.request.first_part->layout.id_digits;
  layout.as_typed = asked == IdKind::kNamesAsTyped;
  layout.ids_always_have_decimals = with_decimals >= ids;
  layout.percent_begins_name = layout.names && !layout.numbers_as_names[0];
  const auto is_tag = [](std::string_view cell) { return cell.starts_with('#'); };
  layout.hash_begins_name = layout.as_typed || count_cells(grid.body, layout.keys[1], is_tag) > 0;
}

char decimal_mark_of(const Grid& grid, std::size_t column) {
  for (const char mark : {'.', ','}) {
    const auto has_it = [&](std::string_view cell) { return cell.contains(mark); };
    const auto is_plain = [&](std::string_view cell) {
      return has_it(cell) && !could_be_thousands(cell) && looks_numeric(cell) &&
             !cell.contains(mark == '.' ? ',' : '.');
    };
    if (count_cells(grid.body, column, is_plain) > 0) return mark;
    if (mark == '.' && count_cells(grid.body, column, has_it) == grid.body.size()) return mark;
  }
  return grid.separator == ';' ? ',' : '.';
}

/// An extra field is harmless, unless it shows that a name or a weight was cut in two.
std::uint32_t max_width_of(const Grid& grid, const TableLayout& layout) {
  const bool matters =
      grid.request.weights != WeightUse::kIgnored || (layout.names && layout.separator != '\t');
  if (!matters || !grid.asked.empty() || grid.key_count() == 1) return kNoColumn;
  const std::size_t headings = grid.header ? grid.header->cells.size() : 0;
  std::size_t width = headings > 2 ? headings : std::max(grid.width, headings);
  for (const Row& row : grid.header || layout.names ? Rows() : grid.body)
    width = std::max(width, row.width);
  return layout.weight == kNoColumn ? width : std::max<std::size_t>(width, layout.weight + 1);
}

/// A quote is left open, or there is quoted free text, which later rows may break over lines.
bool may_span_lines(const Grid& grid, const TableLayout& layout) {
  const auto has_free_text = [&](const Row& row) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::string_view cell = row[column];
      if (column == layout.keys[0] || column == layout.keys[1] || !cell.contains(' ')) continue;
      if (cell.data() > row.line->text.data() && cell.data()[-1] == '"') return true;
    }
    return false;
  };
  return std::ranges::any_of(grid.body, has_free_text);
}

}  // namespace

Table inspect_table(StreamPtr& text, const TableRequest& request) {
  Table table;
  table.file = text->name();
  Sample sample = take_sample(*text, kMaxTableLineBytes);
  const char separator = separator_for(sample, request);
  const auto is_quoted = [](const SampleLine& line) { return line.text.contains('"'); };
  const bool has_quotes = separator != kBlanks && separator != kWholeLine && !request.typed &&
                          std::ranges::any_of(sample.lines, is_quoted);
  const auto join_lines = [&] {
    if (!std::exchange(table.rows_span_lines, true))
      text = join_quoted_lines(std::move(text), separator);
  };
  if (has_quotes && std::ranges::any_of(split_rows(sample, separator), &Row::open_quote)) {
    join_lines();
    sample = take_sample(*text, kMaxTableLineBytes);
  }
  Grid grid = split_into_grid(sample, separator, request);
  TableLayout& layout = table.layout;
  layout.separator = grid.separator;
  layout.width = grid.width;
  table.body = sample.end;
  if (grid.rows.empty()) return table;

  find_header(grid, table);
  if (grid.header) {
    table.header.assign(grid.header->cells.begin(), grid.header->cells.end());
    table.header_line = grid.header->line->number();
  }
  table.has_rows = !grid.body.empty() || (table.held && !grid.header);
  if (!table.has_rows && sample.whole) return table;
  choose_columns(grid, table);
  decide_on_ids(grid, layout);
  layout.names |= table.held.has_value();
  // Later parts may repeat the first part's top row, which may yet prove to be a header. Its copies
  // are skipped and counted, and added back if it proves to be an edge.
  if (const Table* const first = request.first_part;
      first != nullptr && first->held && !grid.header) {
    layout.skip_copies_of(first->held->text);
  }
  if (table.weight_column && request.weights != WeightUse::kIgnored) {
    layout.weight = *table.weight_column;
    layout.decimal_mark = decimal_mark_of(grid, layout.weight);
  }
  layout.max_width = max_width_of(grid, layout);
  if (has_quotes && may_span_lines(grid, layout)) join_lines();
  return table;
}

std::string describe_column(const Table& table, std::size_t column) {
  if (column >= table.header.size()) return fmt::format("column {}", column + 1);
  return fmt::format("column {} ({})", column + 1, shown(table.header[column]));
}

std::string describe_header(const Table& table) {
  return (table.header_line == 0 ? "header: none"
                                 : fmt::format("header: line {}", table.header_line)) +
         (table.titles == 0 ? "" : fmt::format("; title rows skipped: {}", table.titles));
}

}  // namespace graphbsp
