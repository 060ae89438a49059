#include "src/io/text/sample.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "src/io/formats/foreign.hpp"
#include "src/io/text/headings.hpp"
#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kSampleRows = 1000;
constexpr std::size_t kEnoughRows = 100;
constexpr std::size_t kMinSampleBytes = 64 * kKiB;
constexpr std::size_t kMaxSampleBytes = 4 * kMiB;
/// Only the last ones of a long preamble can matter, besides the banner on top.
constexpr std::size_t kSampleComments = 2000;
constexpr std::size_t kSampleColumns = 1024;

/// Returns the number of lines that are not comments.
std::size_t cut_lines(std::string_view head, bool ended, std::size_t max_line_bytes,
                      Sample& sample) {
  sample.lines.clear();
  sample.end = {};
  std::size_t rows = 0;
  for (std::string_view rest = head; !rest.empty() && rows < kSampleRows;) {
    const std::string_view text = take_line(rest);
    const BodyStart next{head.size() - rest.size(), sample.end.lines_before + 1};
    if (text.size() > max_line_bytes) {
      throw error_at(sample.file, next.lines_before, line_too_long(max_line_bytes).what());
    }
    // The last line may be cut off, so leave it out, unless it is the first row and fills the
    // largest sample, as a hub's neighbours can.
    if (rest.empty() && !ended && (rows > 0 || head.size() < kMaxSampleBytes)) break;
    const std::string_view content = content_of(text);
    const bool comment =
        is_comment(content) || (next.lines_before == 1 && text.starts_with("sep="));
    if (comment && sample.lines.size() >= rows + kSampleComments && sample.lines.back().comment) {
      sample.lines.pop_back();
    }
    if (!content.empty()) sample.lines.push_back({without_mark(text), sample.end, next, comment});
    if (!content.empty() && !comment) ++rows;
    sample.end = next;
  }
  sample.whole = ended && sample.end.offset == head.size();
  return rows;
}

struct Fit {
  char separator = kBlanks;
  std::size_t split = 0;    // rows with two fields or more
  std::size_t regular = 0;  // those of the usual width
  std::size_t numeric = 0;  // rows that begin with two numbers
};

Fit fit_of(const Sample& sample, char separator) {
  Fit fit{separator};
  std::vector<Row> rows = split_rows(sample, separator);
  // A tab at the end of a line is more often a slip than an empty column.
  std::erase_if(
      rows, [&](const Row& row) { return (separator == '\t' ? row.cells.size() : row.width) < 2; });
  fit.split = rows.size();
  const std::size_t width = usual_width(rows);
  for (const Row& row : rows) {
    fit.regular += row.width == width;
    fit.numeric += looks_numeric(row[0]) && looks_numeric(row[1]);
  }
  return fit;
}

/// As in `sp|P1|A sp|P2|B`. Between spaces, half of the rows or more begin with two fields that
/// hold the mark equally often; and those begin alike, or some come in both columns.
bool is_part_of_names(const std::vector<Row>& between_spaces, char mark) {
  std::array<std::set<std::string_view>, 2> names;
  std::size_t marked = 0;
  std::size_t alike = 0;
  for (const Row& row : between_spaces) {
    const auto marks = std::ranges::count(row[0], mark);
    if (marks == 0 || marks != std::ranges::count(row[1], mark)) continue;
    ++marked;
    alike += is_word(row[0]) && row[1].starts_with(row[0].substr(0, row[0].find(mark) + 1));
    for (const std::size_t column : {0, 1}) names[column].insert(row[column]);
  }
  const auto is_target = [&](std::string_view name) { return names[1].contains(name); };
  return marked > 0 && 2 * marked >= between_spaces.size() &&
         (alike == marked || std::ranges::any_of(names[0], is_target));
}

}  // namespace

Sample take_sample(ByteStream& stream, std::size_t max_line_bytes) {
  Sample sample;
  sample.file = stream.name();
  require_text(stream);
  for (std::size_t bytes = kMinSampleBytes;; bytes *= 4) {
    const std::string_view head = stream.peek(bytes);
    const bool ended = head.size() < bytes;
    const std::size_t rows = cut_lines(head, ended, max_line_bytes, sample);
    if (ended || rows >= kEnoughRows || (rows > 0 && bytes == kMaxSampleBytes)) return sample;
    if (bytes == kMaxSampleBytes) {
      throw bad_input("{} has nothing but comments and empty lines in its first {}", sample.file,
                      format_bytes(bytes));
    }
  }
}

Row split_row(const SampleLine& line, std::string_view text, char separator) {
  Row row{&line, {}};
  Fields fields(text, separator);
  for (Field field; fields.next(field); ++row.width) {
    if (row.width < kSampleColumns) row.cells.push_back(field.text);
  }
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  row.open_quote = fields.open_quote();
  return row;
}

std::vector<Row> split_rows(const Sample& sample, char separator) {
  std::vector<Row> rows;
  for (const SampleLine& line : sample.lines) {
    if (line.comment) continue;
    Row row = split_row(line, line.text, separator);
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

std::size_t usual_width(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t usual = 0;
  for (const Row& row : rows) {
    const std::size_t count = ++counts[row.width];
    if (count >= counts[usual]) usual = row.width;
  }
  return usual;
}

char choose_separator(const Sample& sample) {
  // In this order, so that of semicolons and decimal commas the semicolons win.
  Fit best;
  for (const char separator : "\t;,|"sv) {
    const auto has_it = [&](const SampleLine& line) {
      return !line.comment && line.text.contains(separator);
    };
    if (std::none_of(sample.lines.begin(), sample.lines.end(), has_it)) continue;
    const Fit fit = fit_of(sample, separator);
    const bool numeric = 2 * std::max(fit.numeric, best.numeric) > std::max(fit.split, best.split);
    if (numeric && fit.numeric != best.numeric ? fit.numeric > best.numeric
                                               : fit.regular > best.regular)
      best = fit;
  }
  if (best.split == 0) {
    // Names and times often hold colons, so those separate only numbers that nothing else does.
    const std::size_t with_colons = fit_of(sample, kColons).numeric;
    return with_colons > 0 && with_colons > 2 * fit_of(sample, kBlanks).split ? kColons : kBlanks;
  }

  const std::vector<Row> rows = split_rows(sample, kBlanks);
  const Fit blanks = fit_of(sample, kBlanks);
  const bool networkx = !rows.empty() && rows.back()[2].starts_with("{'") && best.separator == ',';
  const bool mostly_absent = 2 * best.split <= rows.size() && best.regular < blanks.regular;
  const bool splits_numbers_better = blanks.numeric > best.numeric &&
                                     2 * blanks.numeric > rows.size() &&
                                     (blanks.regular >= best.regular || best.separator != '\t');
  return networkx || mostly_absent || splits_numbers_better ||
                 is_part_of_names(rows, best.separator)
             ? kBlanks
             : best.separator;
}

}  // namespace graphbsp
