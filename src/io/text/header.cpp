// Tells titles and the header from the first row of data.
#include <algorithm>

#include "src/io/text/grid.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kMaxTitleRows = 30;

enum class Verdict { kData, kEdgeIfNamesRecur, kQuestion, kHeaderUnlessNamesRecur, kHeader };
using enum Verdict;

class HeaderFinder {
 public:
  explicit HeaderFinder(Grid& grid) : grid_(grid), request_(grid.request), rows_(grid.rows) {
    for (std::size_t key = 0; key < grid.key_count(); ++key) {
      const auto asked = grid.asked.empty() ? key : numbered_column(grid.asked[key]);
      const Table* const first = request_.first_part;
      keys_.push_back(first != nullptr ? first->layout.keys[key] : asked.value_or(key));
      numeric_ &= Kinds(rows_, keys_.back()).are_numbers();
    }
  }

  void find(Table& table) {
    const std::size_t top = table.titles = request_.typed ? 0 : count_titles();
    const Row& row = rows_[top];
    if (top == 0 && request_.header != false) grid_.header = comment_header();
    const Verdict verdict = overruled(judge(top), row);
    const std::size_t last_of_header = is_underlined(top) ? top + 1 : top;
    const Error doubt =
        grid_.ask("this row could be a header or an edge",
                  {{"--header", "if it is a header"}, {"--no-header", "if it is an edge"}}, &row);
    if (verdict == kQuestion) throw Error(doubt);
    grid_.unsure_of_header = verdict == kEdgeIfNamesRecur;
    if (verdict == kEdgeIfNamesRecur || verdict == kHeaderUnlessNamesRecur) {
      table.held = {std::string(content_of(row.line->text)), row.line->number(),
                    grid_.unsure_of_header || !chooses_ends(row), !grid_.unsure_of_header,
                    doubt.what()};
    }
    table.body = verdict == kData ? row.line->start : rows_[last_of_header].line->next;
    if (verdict != kData) table.layout.skip_copies_of(row.line->text);
    if (verdict > kQuestion) grid_.header = row;
    grid_.body = rows_.subspan(verdict > kQuestion ? last_of_header + 1 : top);
    if (grid_.header && has_row_names()) grid_.header->cells.emplace(grid_.header->cells.begin());
  }

 private:
  /// The rules, for a row that has only titles above it.
  Verdict judge(std::size_t index) const {
    const Row& row = rows_[index];
    const bool recurs = names_recur(row);
    const bool unheaded = row[0].empty() && row.cells.size() > keys_.size() &&
                          (row[1] == "0" || std::ranges::none_of(row.cells, looks_numeric));
    const bool above_row_names = unheaded || is_from_r(row);
    const bool like_a_title = !numeric_ && index + 2 < rows_.size() &&
                              ((has_gap(index) && !has_gap(index + 1)) ||
                               (grid_.separator == kBlanks && row.width < grid_.width));
    if (has_asked_headings(row) ||
        (is_underlined(index) && !recurs && !any_key(row, looks_numeric)) ||
        (above_row_names && !(request_.is_vertex && recurs)))
      return kHeader;
    if (any_key(row, looks_numeric) && !(like_a_title && is_word(row[0])))
      return recurs ? kData : judge_numbers(index);

    bool word_above_numbers = false;
    bool number_above_numbers = false;
    for (std::size_t column = 0; column < std::min(row.cells.size(), kJudgedColumns); ++column) {
      const Cells below(rows_.subspan(index + 1), column);
      word_above_numbers |=
          is_word(row[column]) && below.are_numbers() &&
          (numeric_ || (below.words == 0 && Cells(rows_.first(index), column).numbers == 0));
      // pandas heads an unnamed column of counts 0.
      number_above_numbers |= looks_numeric(row[column]) && row[column] != "0" && below.numbers > 0;
    }
    const bool plain = has_plain_headings(row);
    const bool could_be_names = recurs || (numeric_ && request_.ids == IdKind::kNamesAsTyped);
    if (word_above_numbers && (plain || !could_be_names)) return kHeader;
    if (!grid_.has_edges()) return plain && !recurs && !number_above_numbers ? kHeader : kData;
    if (word_above_numbers || (plain && (recurs ? chooses_ends(row) : number_above_numbers)))
      return kQuestion;
    if (recurs || numeric_) return kData;
    if (plain) return kHeaderUnlessNamesRecur;

    return (number_above_numbers || looks_typed(row)) && !like_a_title ? kData : kEdgeIfNamesRecur;
  }

  /// A row with a number in a vertex's column is data. The exception is pandas' default header, 0,
  /// 1, ..., above a column of names.
  Verdict judge_numbers(std::size_t index) const {
    std::size_t of_names = 0;
    for (const std::size_t key : keys_) {
      const Kinds below(rows_.subspan(index + 1), key);
      if (rows_[index][key] != std::to_string(key) || (below.numbers > 0) == (below.others > 0))
        return kData;
      of_names += below.numbers == 0 ? 1 : 0;
    }
    if (of_names == 0) return kData;
    return of_names == 2 && grid_.has_edges() ? kHeaderUnlessNamesRecur : kHeader;
  }

  /// Options come first. A later part need not have a header, so only a plain one counts there.
  Verdict overruled(Verdict verdict, const Row& row) const {
    if (request_.typed || request_.header == false)
      return request_.header == true ? kHeader : kData;
    if (verdict == kHeader || grid_.header) return verdict == kHeader ? kHeader : kData;
    if (request_.first_part == nullptr) return request_.header == true ? kHeader : verdict;
    const std::vector<std::string>& earlier = request_.first_part->header;
    const auto is_in_row = [&](const std::string& cell) {
      return column_headed(row, cell).has_value();
    };
    const bool headed = earlier.empty() ? verdict == kHeaderUnlessNamesRecur && chooses_ends(row)
                                        : std::ranges::all_of(earlier, is_in_row) ||
                                              (has_known_words(row) && !names_recur(row));
    return headed ? kHeader : kData;
  }

  /// Counts the title rows above the table. A title's words do not recur as vertices, and it either
  /// cannot be a row of the table or stands above a header.
  std::size_t count_titles() const {
    std::size_t titles = 0;
    for (std::size_t i = 0; i + 1 < std::min(rows_.size(), kMaxTitleRows); ++i) {
      const Row& row = rows_[i];
      if (has_asked_headings(row)) return i;
      if (looks_numeric(row[0]) || names_recur(row)) break;
      const bool fits = row.width == grid_.width || request_.kind == TableKind::kSeedSets;
      const bool is_header = judge(i) > kQuestion &&
                             (row.cells.size() > 1 || fits || is_from_r(row)) &&
                             (grid_.separator != kBlanks || fits || row.width + 1 == grid_.width);
      const bool gap = has_gap(i);
      const bool above_header =
          request_.header != false && judge(i + 1) > kQuestion &&
          (gap || !fits || (has_plain_headings(rows_[i + 1]) && !has_plain_headings(row)));
      const bool no_row = numeric_
                              ? is_word(row[0]) && (gap || (!fits && !any_key(row, looks_numeric)))
                              : gap && !fits && row.width > grid_.width && grid_.separator != '\t';
      const bool too_short = row.cells.size() < keys_.size() && !is_from_r(row);
      if (above_header ||
          ((too_short || no_row) && !is_header && (titles == i || (numeric_ && gap))))
        titles = i + 1;
    }
    return titles;
  }

  /// The comment just above the rows, if it has a heading for each column.
  std::optional<Row> comment_header() const {
    const SampleLine* below = rows_[0].line;
    const SampleLine* const top = grid_.sample.lines.data();
    while (below != top && below[-1].text.find_first_not_of("#%-= ") == std::string_view::npos)
      --below;
    if (below == top) return std::nullopt;
    const SampleLine& line = below[-1];
    const std::string_view text =
        line.text.substr(std::min(line.text.size(), line.text.find_first_not_of("#% ")));
    Row row = split_row(line, text, grid_.separator);
    if (row.width != grid_.width && grid_.separator == '\t') row = split_row(line, text, kBlanks);
    // Above certain data, any words count if they are set out as the rows are. Prose has a space
    // after each comma.
    const bool in_columns = judge(0) == kData && row.width > 2 && grid_.separator != kBlanks &&
                            text.contains(grid_.separator) &&
                            !text.contains(std::string{grid_.separator, ' '}) &&
                            std::ranges::none_of(row.cells, looks_numeric);
    const bool headed = in_columns || has_asked_headings(row) || has_plain_headings(row) ||
                        (grid_.separator != kBlanks && is_quantity(classify_heading(row[2])));
    return row.width == grid_.width && headed ? std::optional(row) : std::nullopt;
  }

  /// R's write.table puts row names under a header that is one field short.
  bool has_row_names() const {
    const Row& header = *grid_.header;
    if (header.width + 1 != grid_.width || Cells(grid_.body, header.width).distinct.empty() ||
        grid_.body[0][2].starts_with('{') || !Cells(grid_.body, 0).never_repeat()) {
      return false;
    }
    const bool plain = has_plain_headings(header) && grid_.body.size() >= kRowsBeyondChance;
    if (plain || is_from_r(header) || request_.kind != TableKind::kEdges) return true;
    if (!grid_.asked.empty()) return has_asked_headings(header);
    throw grid_.ask("the first row is one field short of the others",
                    {{"--columns 2,3", "if column 1 holds row names"},
                     {"--columns 1,2", "if it holds the sources"}});
  }

  template <class Test>
  bool any_key(const Row& row, Test&& test) const {
    return std::ranges::any_of(keys_, [&](std::size_t key) { return test(row[key]); });
  }
  /// Whether `alike(own, other)` holds for a vertex of this row and one of a different row.
  template <class Alike>
  bool has_match(const Row& row, Alike&& alike) const {
    return std::ranges::any_of(rows_, [&](const Row& other) {
      return other.cells != row.cells && any_key(row, [&](std::string_view own) {
               return !own.empty() && any_key(other, [&](auto cell) { return alike(own, cell); });
             });
    });
  }
  bool names_recur(const Row& row) const {
    if (request_.is_vertex) return request_.is_vertex(row[keys_.back()]);
    return has_match(row, [](auto own, auto other) { return own == other && !looks_numeric(own); });
  }
  bool has_asked_headings(const Row& row) const {
    const auto is_number = [](const std::string& entry) {
      return numbered_column(entry).has_value();
    };
    const auto is_found = [&](const std::string& entry) {
      return is_number(entry) || column_headed(row, entry);
    };
    const auto& wanted = grid_.asked.empty() ? grid_.graph_headings : grid_.asked;
    return !std::ranges::all_of(wanted, is_number) && std::ranges::all_of(wanted, is_found);
  }
  bool has_plain_headings(const Row& row) const {
    const std::string_view last = row[keys_.back()];
    const bool headed = grid_.has_edges() ? head_two_ends(row[keys_[0]], last) || chooses_ends(row)
                                          : heads_a_list(last);
    return headed && !has_match(row, are_of_a_series);
  }
  bool has_known_words(const Row& row) const {
    const auto is_unknown = [](auto cell) { return classify_heading(cell) == Heading::kUnknown; };
    return !any_key(row, is_unknown) && !has_match(row, are_of_a_series);
  }
  /// Whether, as a header, the row would choose the ends rather than just name them.
  bool chooses_ends(const Row& row) const {
    const auto ends = headed_ends(row);
    return ends && (classify_heading(row[(*ends)[0]]) == Heading::kSource ||
                    head_source_and_target(row[(*ends)[0]], row[(*ends)[1]]) ||
                    (grid_.asked.empty() && (*ends)[1] > 1));
  }
  /// Files with spaces seldom have headers, unless R wrote them or the words suggest one.
  bool looks_typed(const Row& row) const {
    const bool twins = are_twins(row[keys_[0]], row[keys_[1]]) && !has_match(row, are_of_a_series);
    const bool quoted = row.line->text.starts_with('"') && row.line->text.ends_with('"');
    return grid_.separator == kBlanks && !twins && !quoted && !has_known_words(row) &&
           !is_comment(row[0]);
  }
  bool is_from_r(const Row& row) const {
    return row.width + 1 == grid_.width && row.line->text.starts_with('"') &&
           rows_.back().line->text.starts_with('"');
  }
  /// SQL shells and Markdown put a row of dashes under the header.
  bool is_underlined(std::size_t index) const {
    if (request_.typed || index + 1 == rows_.size()) return false;
    const Row& below = rows_[index + 1];
    const std::string_view text = content_of(below.line->text);
    const bool in_columns = below.width == rows_[index].width || text.contains("-+-");
    // Elsewhere one or two dashes may stand for a missing value.
    const bool long_enough = text.starts_with('|') || text.contains("---") || text.contains("===");
    return in_columns && long_enough &&
           text.find_first_not_of("-=+:|,; \t") == std::string_view::npos;
  }
  bool has_gap(std::size_t above) const {
    return rows_[above + 1].line->number() > rows_[above].line->number() + 1;
  }

  Grid& grid_;
  const TableRequest& request_;
  Rows rows_;
  std::vector<std::size_t> keys_;  // where the vertices are, unless a header says otherwise
  bool numeric_ = true;            // the vertices are numbers
};

}  // namespace

void find_header(Grid& grid, Table& table) { HeaderFinder(grid).find(table); }

}  // namespace graphbsp
