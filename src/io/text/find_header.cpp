#include "src/io/text/find_header.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <span>

#include "src/io/text/headings.hpp"
#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kMaxTitleRows = 30;
constexpr std::size_t kHeadingColumns = 32;

bool is_word(std::string_view cell) {
  return !is_missing_value(cell) && !is_digit(cell[0]) && !looks_numeric(cell);
}

/// The one place at which two cells differ.
std::optional<std::size_t> only_difference(std::string_view a, std::string_view b) {
  if (a.size() != b.size() || a == b) return std::nullopt;
  const std::size_t place = std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin();
  return a.substr(place + 1) == b.substr(place + 1) ? std::optional(place) : std::nullopt;
}

class Finder {
 public:
  Finder(const Sample& sample, const std::vector<Row>& rows, char separator,
         const HeaderSearch& search)
      : sample_(sample),
        rows_(rows),
        separator_(separator),
        search_(search),
        keys_(search.key_columns),
        width_(usual_width(rows)) {
    while (limit_ < std::min(rows.size(), kMaxTitleRows) && !numeric_keys(rows[limit_])) ++limit_;
    const auto rest = std::span(rows).subspan(limit_);
    numeric_ = 2 * count(rest, [&](const Row& row) { return numeric_keys(row); }) > rest.size();
  }

  TableTop find() const {
    TableTop top = locate();
    top.header_is_unique = top.header && !keys_recur(*top.header);
    return top;
  }

 private:
  TableTop locate() const {
    const std::size_t titles = count_titles();
    const std::optional<Row> comment = comment_header();
    if (search_.stated == false) return {std::nullopt, titles, titles};
    if (comment && is_asked_for(*comment)) return {comment, 0, 0};
    if (const std::optional<std::size_t> row = header_row(titles)) {
      return {rows_[*row], *row, *row + 1};
    }
    const bool plain_comment =
        comment &&
        (has_usual_words(*comment) ||
         (separator_ != kBlanks && comment->line->text.find(separator_) != std::string::npos));
    if (search_.stated == true && search_.earlier == nullptr && !plain_comment &&
        titles < rows_.size()) {
      return {rows_[titles], titles, titles + 1};
    }
    return {plain_comment && titles == 0 ? comment : std::nullopt, titles, titles};
  }

  template <class Test>
  static std::size_t count(std::span<const Row> rows, Test&& test) {
    return std::count_if(rows.begin(), rows.end(), test);
  }
  template <class Test>
  bool all_keys(const Row& row, Test&& test) const {
    return std::all_of(keys_.begin(), keys_.end(), [&](std::size_t key) { return test(row[key]); });
  }
  bool numeric_keys(const Row& row) const { return all_keys(row, looks_numeric); }

  /// Whether another row has such a cell among its vertices. A repeat of the row does not count.
  template <class Test>
  bool occurs_elsewhere(const Row& row, Test&& test) const {
    return count(rows_, [&](const Row& other) {
             return other.cells != row.cells &&
                    !all_keys(other, [&](std::string_view cell) { return !test(cell); });
           }) > 0;
  }
  bool keys_recur(const Row& row) const {
    return !all_keys(row, [&](std::string_view key) {
      return key.empty() ||
             !occurs_elsewhere(row, [&](std::string_view cell) { return cell == key; });
    });
  }

  bool is_asked_for(const Row& row) const {
    const auto& earlier = search_.earlier;
    if (earlier != nullptr && !earlier->empty() &&
        std::equal(earlier->begin(), earlier->end(), row.cells.begin(), row.cells.end())) {
      return true;
    }
    return !search_.named.empty() &&
           std::all_of(search_.named.begin(), search_.named.end(),
                       [&](const std::string& name) { return column_headed(row, name); });
  }

  bool names_both_ends(const Row& row) const {
    const auto has = [&](Heading heading) {
      return std::any_of(row.cells.begin(), row.cells.end(),
                         [&](std::string_view cell) { return classify_heading(cell) == heading; });
    };
    // Between spaces, the two words could be part of a sentence.
    return (separator_ != kBlanks || row.width <= width_) && has(Heading::kSource) &&
           has(Heading::kTarget);
  }

  /// gene1 and gene2, where no other row has a gene3.
  bool has_pair(const Row& row) const {
    for (std::size_t column = 0; column + 1 < std::min(row.width, kHeadingColumns); ++column) {
      const std::string_view first = row[column];
      const std::optional<std::size_t> place = only_difference(first, row[column + 1]);
      if (!place || !is_word(first)) continue;
      const std::string pair{first[*place], row[column + 1][*place]};
      if (pair != "12" && pair != "AB" && pair != "ab") continue;
      const auto of_the_series = [&](std::string_view cell) {
        return cell == first || only_difference(first, cell) == place ||
               (pair == "12" && cell.size() > *place && is_digit(cell[*place]) &&
                cell.starts_with(first.substr(0, *place)));
      };
      const bool keys_are_words = all_keys(row, [](auto cell) { return !looks_numeric(cell); });
      const bool data_below = count(rows_, [&](const Row& other) {
                                return other.cells != row.cells && of_the_series(other[column]);
                              }) > 0;
      if (keys_are_words && !data_below && !occurs_elsewhere(row, of_the_series)) return true;
    }
    return false;
  }

  bool has_usual_words(const Row& row) const {
    if (names_both_ends(row)) return true;
    const auto known = [](std::string_view cell) {
      return classify_heading(cell) != Heading::kUnknown;
    };
    const bool fits = separator_ != kBlanks || row.width <= width_;
    return fits && &row != &rows_.back() && (all_keys(row, known) || has_pair(row)) &&
           !keys_recur(row);
  }

  bool has_word_above_numbers(std::size_t index) const {
    const Row& row = rows_[index];
    const auto below = std::span(rows_).subspan(index + 1);
    if (is_misshapen(row) || !all_keys(row, [](auto cell) { return !looks_numeric(cell); })) {
      return false;
    }
    for (std::size_t column = 0; column < std::min(row.width, kHeadingColumns); ++column) {
      if (!is_word(row[column])) continue;
      const auto is_number = [&](const Row& other) { return looks_numeric(other[column]); };
      const std::size_t numbers = count(below, is_number);
      const std::size_t words =
          count(below, [&](const Row& other) { return is_word(other[column]); });
      // Among names that are often numbers, a first row of words is nothing special.
      const bool column_of_numbers =
          numeric_
              ? numbers > words
              : numbers > 0 && words == 0 && count(std::span(rows_).first(index), is_number) == 0;
      if (column_of_numbers) return !keys_recur(row);
    }
    return false;
  }

  bool is_misshapen(const Row& row) const {
    const auto filled = std::count_if(row.cells.begin(), row.cells.end(),
                                      [](std::string_view cell) { return !cell.empty(); });
    const bool above_row_numbers = row.width + 1 == width_ && row.line->text.starts_with('"');
    return static_cast<std::size_t>(filled) < keys_.size() ||
           (separator_ == kBlanks && row.width != width_ && !above_row_numbers);
  }
  /// Whether an empty row lies somewhere between the two.
  bool has_gap(std::size_t upper, std::size_t lower) const {
    return rows_[lower].line->number() - rows_[upper].line->number() > lower - upper;
  }

  /// The rows on top that cannot be data, whatever follows.
  std::size_t count_titles() const {
    std::size_t titles = 0;
    for (std::size_t i = 0; i < limit_ && i + 1 < rows_.size(); ++i) {
      const Row& row = rows_[i];
      const bool odd = is_misshapen(row) || (row.width != width_ && separator_ != kBlanks);
      const bool set_off =
          numeric_ ? has_gap(i, limit_) && !looks_numeric(row[0]) && (odd || is_word(row[0]))
                   : has_gap(i, i + 1) && is_misshapen(row);
      const bool prose = numeric_ ? odd && is_word(row[0]) && !looks_numeric(row[1])
                                  : row.width == 1 && width_ > 1 && separator_ != kBlanks;
      if (set_off || (prose && titles == i)) {
        titles = i + 1;
      } else if (!odd) {
        break;
      }
    }
    return titles;
  }

  std::optional<std::size_t> header_row(std::size_t titles) const {
    const auto only_titles_above = [&](std::size_t header) {
      for (std::size_t i = titles; i < header; ++i) {
        if (!is_misshapen(rows_[i]) && rows_[i].width == width_ && !has_gap(i, header))
          return false;
      }
      return true;
    };
    // Headings that the user names may be numbers.
    for (std::size_t i = 0; i < std::min(rows_.size(), limit_ + 1); ++i) {
      if (is_asked_for(rows_[i])) return i;
    }
    for (std::size_t i = 0; i < limit_; ++i) {
      if (!names_both_ends(rows_[i]) || (i > titles && keys_recur(rows_[i]))) continue;
      if (numeric_ || search_.stated || only_titles_above(i)) return i;
      throw error_at(sample_.file, rows_[i].line->number(),
                     "this looks like a header, but the rows above it look like data: give "
                     "--header to skip them, or --no-header to read all as data");
    }
    for (std::size_t i = 0; i < limit_ && search_.earlier == nullptr; ++i) {
      // Below an empty row in a table of names, only the plainest header is believed.
      const bool placed = i <= titles || numeric_ ||
                          (only_titles_above(i) && has_gap(i - 1, i) && !has_pair(rows_[i]));
      if (placed && has_usual_words(rows_[i])) return i;
    }
    for (std::size_t i = limit_; i-- > 0;) {
      if (only_titles_above(i) && has_word_above_numbers(i)) return i;
    }
    return std::nullopt;
  }

  /// The last comment above the rows, if it has a word for each column.
  std::optional<Row> comment_header() const {
    if (rows_.empty() || rows_[0].line == sample_.lines.data()) return std::nullopt;
    for (const SampleLine* line = rows_[0].line; line-- != sample_.lines.data();) {
      std::string_view text = content_of(line->text);
      text.remove_prefix(std::min(text.size(), text.find_first_not_of("#% ")));
      if (text.empty()) continue;
      Row row = split_row(*line, text, separator_);
      if (row.width != width_ && separator_ == '\t') row = split_row(*line, text, kBlanks);
      const bool words = std::none_of(row.cells.begin(), row.cells.end(), looks_numeric);
      if (line->comment && words && row.width == width_) return row;
      break;
    }
    return std::nullopt;
  }

  const Sample& sample_;
  const std::vector<Row>& rows_;
  char separator_;
  const HeaderSearch& search_;
  const std::vector<std::size_t>& keys_;
  std::size_t width_;
  std::size_t limit_ = 0;  // no header lies at or below this row
  bool numeric_ = false;   // most vertices from there on are numbers
};

}  // namespace

TableTop find_header(const Sample& sample, const std::vector<Row>& rows, char separator,
                     const HeaderSearch& search) {
  return Finder(sample, rows, separator, search).find();
}

std::optional<std::size_t> column_headed(const Row& header, std::string_view heading) {
  const auto& cells = header.cells;
  auto found = std::find(cells.begin(), cells.end(), heading);
  if (found == cells.end()) {
    found = std::find_if(cells.begin(), cells.end(),
                         [&](std::string_view cell) { return boost::iequals(cell, heading); });
  }
  if (found == cells.end()) return std::nullopt;
  return found - cells.begin();
}

}  // namespace graphbsp
