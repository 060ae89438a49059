#include "src/io/text/table.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "src/io/text/choose_columns.hpp"
#include "src/io/text/find_header.hpp"
#include "src/io/text/headings.hpp"
#include "src/io/text/other_shapes.hpp"

namespace graphbsp {
namespace {

using Rows = std::span<const Row>;

template <class Test>
std::size_t count_cells(Rows rows, std::size_t column, Test&& test) {
  return std::count_if(rows.begin(), rows.end(), [&](const Row& row) { return test(row[column]); });
}

bool has_mark(std::string_view cell) { return cell.find_first_of(".,") != std::string_view::npos; }

char decimal_mark_of(Rows body, std::size_t column, char separator) {
  for (const char mark : {'.', ','}) {
    const auto has_it = [&](std::string_view cell) { return cell.find(mark) != std::string::npos; };
    const auto is_plain = [&](std::string_view cell) {
      return has_it(cell) && !could_be_thousands(cell) && looks_numeric(cell) &&
             cell.find(mark == '.' ? ',' : '.') == std::string::npos;
    };
    if (count_cells(body, column, is_plain) > 0) return mark;
    if (mark == '.' && count_cells(body, column, has_it) == body.size()) return mark;
  }
  return separator == ';' ? ',' : '.';
}

std::optional<LeadingCounts> leading_counts(Rows body, bool whole) {
  const Row& first = body[0];
  const bool matrix = first.cells.size() == 3 && first[0] == first[1];
  const auto vertices = try_id(first[0]);
  const auto edges = try_id(first[matrix ? 2 : 1]);
  if (!vertices || !edges || raw(*edges) == 0 || (first.cells.size() != 2 && !matrix)) return {};
  if (whole) {
    // In a few rows an edge can equal the counts by chance, so they must be exact.
    constexpr std::size_t kBeyondChance = 20;
    std::set<VertexId> ids;
    for (const Row& row : body.subspan(1)) {
      for (const std::size_t column : {0, 1}) ids.insert(try_id(row[column]).value_or(kNoId));
    }
    const bool spans_ids = body.size() > kBeyondChance &&
                           (*ids.rbegin() == *vertices || raw(*ids.rbegin()) == raw(*vertices) - 1);
    if (std::ssize(ids) != raw(*vertices) && !spans_ids) return {};
  }
  return LeadingCounts{static_cast<std::uint64_t>(raw(*vertices)),
                       static_cast<std::uint64_t>(raw(*edges)), first.line->number()};
}

class Inspector {
 public:
  Inspector(const Sample& sample, char separator, const TableRequest& request)
      : sample_(sample),
        request_(request),
        asked_(split_columns_option(request.columns)),
        rows_(split_rows(sample, separator)) {
    layout_.separator = separator;
    find_top();
    body_ = Rows(rows_).subspan(top_.first_data);
    table_.has_rows = !body_.empty();
    table_.body = body_.empty() ? sample.end : body_[0].line->start;
    if (body_.empty() && sample.whole) return;
    choose();
    decide_on_names();
    decide_on_widths();
    if (layout_.weight != kNoColumn) {
      layout_.decimal_mark = decimal_mark_of(body_, layout_.weight, separator);
    }
    if (request.kind == TableKind::kEdges && asked_.empty() && !body_.empty()) check_shape();
    if (request.kind == TableKind::kList && !top_.header) refuse_list_on_one_line();
  }

  const Table& table() const { return table_; }

  bool may_span_lines() const {
    const auto has_free_text = [&](const Row& row) {
      for (std::size_t column = 0; column < row.cells.size(); ++column) {
        const std::string_view cell = row[column];
        const bool quoted =
            !cell.empty() && cell.data() > row.line->text.data() && *(cell.data() - 1) == '"';
        const bool key = column == layout_.keys[0] || column == layout_.keys[1];
        if (quoted && !key && cell.find(' ') != std::string_view::npos) return true;
      }
      return false;
    };
    return layout_.separator != kBlanks && layout_.separator != kWholeLine &&
           (std::any_of(rows_.begin(), rows_.end(),
                        [](const Row& row) { return row.open_quote; }) ||
            std::any_of(body_.begin(), body_.end(), has_free_text));
  }

 private:
  std::size_t key_count() const { return request_.kind == TableKind::kList ? 1 : 2; }

  void find_top() {
    HeaderSearch search{.key_columns = {0, 1}, .stated = request_.header};
    search.key_columns.resize(key_count());
    for (std::size_t i = 0; i < asked_.size(); ++i) {
      const std::optional<std::size_t> column = numbered_column(asked_[i]);
      if (!column) search.named.push_back(asked_[i]);
      if (column && i < 2) search.key_columns[i] = *column;
    }
    if (const Table* first = request_.first_part) {
      search.earlier = &first->header;
      search.key_columns = {first->layout.keys[0], first->layout.keys[1]};
    }
    top_ = find_header(sample_, rows_, layout_.separator, search);
    // A set's rows may differ in width, so shape does not tell a title. An unknown vertex will.
    if (request_.kind == TableKind::kSeedSets && !top_.header) top_ = {};
    table_.titles = top_.titles;
    if (!top_.header) return;
    table_.header.assign(top_.header->cells.begin(), top_.header->cells.end());
    table_.header_line = top_.header->line->number();
    // R's write.table numbers the rows, in a column that has no heading.
    const std::size_t first = top_.first_data;
    if (first < rows_.size() && rows_[first].width == top_.header->width + 1 &&
        rows_[first].line->text.starts_with("\"1\"") && top_.header->line->text.starts_with('"')) {
      top_.header->cells.insert(top_.header->cells.begin(), "");
      ++top_.header->width;
    }
  }

  void choose() {
    Columns columns;
    const Table* const first = request_.first_part;
    if (request_.kind == TableKind::kList) {
      columns.ends = {choose_list_column(sample_.file, top_.header, body_), kNoColumn};
    } else if (request_.kind == TableKind::kSeedSets) {
      columns = choose_seed_columns(sample_.file, top_.header, body_);
    } else if (first != nullptr && !top_.header && !first->header.empty()) {
      columns = {{first->layout.keys[0], first->layout.keys[1]},
                 first->weight_column,
                 first->weight_unclear};
    } else {
      columns = choose_columns(sample_.file, top_.header, body_, asked_);
      if (request_.third_is_weight && columns.weight_unclear) columns = {columns.ends, 2, false};
      // Who names just two columns does not mean a third one of words to be the weight.
      if (asked_.size() == 2 && request_.weights != WeightUse::kRequired) {
        columns.weight_unclear = false;
        const auto is_value = [](std::string_view cell) {
          return looks_numeric(cell) || cell.starts_with('{');
        };
        if (columns.weight && count_cells(body_, *columns.weight, is_value) == 0)
          columns.weight = {};
      }
    }
    layout_.keys = {static_cast<std::uint32_t>(columns.ends[0]),
                    static_cast<std::uint32_t>(columns.ends[1])};
    table_.weight_column = columns.weight;
    table_.weight_unclear = columns.weight_unclear;
    if (columns.weight && request_.weights != WeightUse::kIgnored) layout_.weight = *columns.weight;
    if (top_.header_is_unique && !top_.header->line->comment &&
        !looks_numeric((*top_.header)[layout_.keys[0]])) {
      const std::string_view heading = (*top_.header)[layout_.keys[0]];
      layout_.header_digest = digest_of_keys(heading, (*top_.header)[layout_.keys[1]]);
      layout_.first_heading_bytes = heading.size();
    }
  }

  void decide_on_names() {
    bool names = false;
    std::size_t ids = 0;
    std::size_t with_decimals = 0;
    for (std::size_t key = 0; key < key_count(); ++key) {
      const std::size_t column = layout_.keys[key];
      const std::size_t numbers = count_cells(body_, column, looks_numeric);
      const std::size_t empty = count_cells(body_, column, [](auto cell) { return cell.empty(); });
      const std::size_t words = body_.size() - numbers - empty;
      names |= are_names(words, numbers);
      layout_.numbers_as_names[key] = words == 0 && request_.ids != IdKind::kNamesAsTyped;
      if (are_names(words, numbers)) continue;
      ids += numbers;
      with_decimals += count_cells(body_, column, has_mark);
    }
    const auto has_two_numbers = [&](const Row& row) {
      return looks_numeric(row[layout_.keys[0]]) && looks_numeric(row[layout_.keys[1]]);
    };
    names |= key_count() == 2 && body_.size() > 1 && !layout_.numbers_as_names[0] &&
             !layout_.numbers_as_names[1] &&
             std::none_of(body_.begin(), body_.end(), has_two_numbers);
    layout_.names = request_.ids == IdKind::kEither ? names : request_.ids != IdKind::kNumbers;
    layout_.ids_always_have_decimals = with_decimals >= ids;
    layout_.percent_begins_name = layout_.names && !layout_.numbers_as_names[0];
    layout_.hash_begins_name =
        request_.ids == IdKind::kNamesAsTyped ||
        count_cells(body_, layout_.keys[1], [](auto cell) { return cell.starts_with('#'); }) > 0;
  }

  /// An extra field is harmless, unless it shows that a name or a weight was cut in two.
  void decide_on_widths() {
    const std::vector<Row> body(body_.begin(), body_.end());
    layout_.width = usual_width(body);
    const bool weights_matter = request_.weights != WeightUse::kIgnored;
    if (!asked_.empty() || request_.kind == TableKind::kList || body.empty()) return;
    if (!weights_matter && (!layout_.names || layout_.separator == '\t')) return;
    std::size_t width = std::max<std::size_t>(layout_.width, top_.header ? top_.header->width : 0);
    if (top_.header && top_.header->width > 2) width = top_.header->width;
    if (layout_.weight != kNoColumn) width = std::max<std::size_t>(width, layout_.weight + 1);
    if (!top_.header && !layout_.names) {
      for (const Row& row : body) width = std::max(width, row.width);
    }
    layout_.max_width = width;
  }

  /// Only the first of them would count.
  void refuse_list_on_one_line() const {
    if (body_.size() != 1 || body_[0].cells.size() < 2) return;
    const Row& row = body_[0];
    if (try_id(row[0]) ? !try_id(row[1]) : looks_numeric(row[1])) return;
    throw error_at(sample_.file, row.line->number(),
                   "this looks like several vertices: put each on a line of its own");
  }

  void check_shape() {
    if (!top_.header) {
      refuse_adjacency_list(sample_.file, body_);
      refuse_dijkstra_file(sample_.file, body_);
    }
    // The few rows of a later part could have any of the other shapes by chance.
    if (request_.first_part != nullptr) return;
    const Heading second = top_.header ? classify_heading((*top_.header)[1]) : Heading::kUnknown;
    if (layout_.keys[0] == 0 && layout_.keys[1] == 1 && second != Heading::kTarget &&
        second != Heading::kVertex) {
      refuse_triples(sample_.file, body_);
    }
    if (top_.header) return;
    refuse_matrix(sample_.file, body_);
    if (request_.ids != IdKind::kNamesAsTyped) refuse_punctuation(sample_.file, body_);
    if (!request_.header) table_.counts = leading_counts(body_, sample_.whole);
  }

  const Sample& sample_;
  const TableRequest& request_;
  std::vector<std::string> asked_;
  std::vector<Row> rows_;
  TableTop top_;
  Rows body_;
  Table table_;
  TableLayout& layout_ = table_.layout;
};

/// Makes rows of the lines that only begin like comments. Returns whether there were any.
bool uncomment_names(Sample& sample, const Table& table, const TableRequest& request) {
  TableLayout layout = table.layout;
  const bool as_typed = request.ids == IdKind::kNamesAsTyped;
  if (!table.has_rows && as_typed && !sample.lines.empty()) {
    for (SampleLine& line : sample.lines) line.comment = line.text.substr(1).starts_with(' ');
    return true;
  }
  // Above the first row, remarks are so common that --names alone does not make rows of them.
  const bool hashes = layout.hash_begins_name && (!as_typed || layout.separator != kBlanks);
  bool found = false;
  for (SampleLine& line : sample.lines) {
    const std::string_view content = content_of(line.text);
    if (!line.comment || !layout.names || !could_be_row(content, layout)) continue;
    if (content[0] == '%' ? layout.percent_begins_name : content[0] == '#' && hashes) {
      line.comment = false;
      found = true;
    }
  }
  return found;
}

char separator_for(const Sample& sample, const TableRequest& request) {
  if (request.separator) return *request.separator;
  // A part may be too short to tell.
  if (request.first_part != nullptr && request.first_part->layout.separator != kBlanks) {
    const char separator = request.first_part->layout.separator;
    if (usual_width(split_rows(sample, separator)) > 1) return separator;
  }
  return choose_separator(sample);
}

}  // namespace

std::string describe_column(const Table& table, std::size_t column) {
  if (column >= table.header.size()) return fmt::format("column {}", column + 1);
  return fmt::format("column {} ({})", column + 1, shown(table.header[column]));
}

bool are_names(std::size_t words, std::size_t numbers) { return words > numbers; }

Table inspect_table(StreamPtr& text, const TableRequest& request) {
  Sample sample = take_sample(*text, kMaxTableLineBytes);
  char separator = separator_for(sample, request);
  const Inspector first_look(sample, separator, request);
  Table table = first_look.table();
  const bool spans_lines = first_look.may_span_lines();
  if (spans_lines) {
    text = join_quoted_lines(std::move(text), separator);
    sample = take_sample(*text, kMaxTableLineBytes);
    table = Inspector(sample, separator, request).table();
  }
  if (uncomment_names(sample, table, request)) {
    if (!table.has_rows) separator = separator_for(sample, request);
    table = Inspector(sample, separator, request).table();
  }
  table.rows_span_lines = spans_lines;
  return table;
}

}  // namespace graphbsp
