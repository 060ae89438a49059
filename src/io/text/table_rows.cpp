#include "src/io/text/table_rows.hpp"

#include <algorithm>
#include <cctype>
#include <functional>

namespace graphbsp {
namespace {

std::uint64_t digest_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// Spark writes a quote inside quotes as \", which CSV reads as the end of the field.
void refuse_backslash_quotes(const Field& field, std::string_view line) {
  const bool cut_short = field.text.ends_with('\\') && std::ranges::count(line, '"') % 2 == 1;
  if (!cut_short && !field.text.contains("\\\"")) return;
  throw BadLine(
      "a quote is written as \\\" here, and not as \"\": save the table as Parquet, or in Spark "
      "with option(\"escape\", '\"')");
}

}  // namespace

void TableLayout::skip_copies_of(std::string_view header_line) {
  header_digest = digest_of(content_of(header_line));
  header_bytes = content_of(header_line).size();
}

void TableLayout::note_padding(std::string_view id) {
  if (id.starts_with('0') && is_all_digits(id))
    id_digits = std::max<std::size_t>(id_digits, id.size());
}

bool could_be_row(std::string_view content, const TableLayout& layout) {
  if (content.size() < 2 || content[0] == '`' || content[1] == ' ' || content[1] == content[0]) {
    return false;
  }
  // Between spaces, a remark can have any number of fields; a name from a URL begins like %C3.
  if (content[0] == '%' && layout.separator == kBlanks &&
      (content.size() < 3 || std::isxdigit(static_cast<unsigned char>(content[1])) == 0 ||
       std::isxdigit(static_cast<unsigned char>(content[2])) == 0)) {
    return false;
  }
  std::uint32_t width = 0;
  Fields fields(content, layout.separator);
  for (Field field; fields.next(field); ++width) {
    if (width == 0 && field.text.ends_with(':')) return false;  // #Nodes: 5
  }
  return width == layout.width;
}

bool TableRow::is_remark(std::string_view content) const {
  if (!layout_.names || !could_be_row(content, layout_)) return true;
  if (content[0] == '%') return !layout_.percent_begins_name;
  if (layout_.hash_begins_name) return false;
  if (layout_.numbers_as_names[0]) return true;
  throw BadLine(
      "this could be a comment or a row whose first name begins with #: put a space after the # "
      "of a comment, or such a name in quotes; in a graph, --names reads these rows too");
}

std::uint32_t TableRow::split(std::string_view line, char separator) {
  keys_ = {};
  weight_ = {};
  std::uint32_t filled = 0;
  Fields fields(line, separator);
  Field field;
  std::uint32_t column = 0;
  for (; fields.next(field); ++column) {
    if ((field.quoted || field.text.starts_with('"')) && column <= last_key()) {
      refuse_backslash_quotes(field, line);
    }
    if (column == layout_.keys[0]) keys_[0] = field;
    if (column == layout_.keys[1]) keys_[1] = field;
    if (column == layout_.weight) weight_ = field.text;
    if (!field.text.empty()) filled = column + 1;
  }
  fields.require_closed_quotes();
  fields_ = column;
  return filled;
}

bool TableRow::read(std::string_view line) {
  line = without_mark(line);
  const std::string_view content = trimmed(line);
  if (content.empty() || content == "\x1A") return false;  // DOS ends a file with Ctrl-Z
  if (content.size() == layout_.header_bytes && digest_of(content) == layout_.header_digest) {
    ++header_copies_;
    return false;
  }
  if (is_comment(content) && is_remark(content)) return false;

  std::uint32_t filled = split(line, layout_.separator);
  if (layout_.separator == '\t' && !layout_.names && !content.contains('\t')) {
    filled = split(line, kBlanks);  // a row typed into a file of numbers and tabs
  }
  if (filled == 0) return false;
  if (filled <= last_key()) {
    throw BadLine("{} has no vertex in column {}; {}", shown(content), last_key() + 1,
                  fields_ > last_key() && text(0).empty()
                      ? "remove the rows that are no edges, such as those of nodes"
                      : fmt::format("the fields of this table are separated by {}",
                                    separator_name(layout_.separator)));
  }
  content_ = content;
  filled_ = filled;
  if (layout_.names && layout_.separator != '\t') refuse_extra_fields();
  return true;
}

void TableRow::refuse_extra_fields() const {
  if (filled_ <= layout_.max_width) return;
  throw BadLine(
      "{} has {} fields, and the table {}: put quotes around a value that holds {}, or make the "
      "rows equally long",
      shown(content_), filled_, layout_.max_width, separator_name(layout_.separator));
}

void TableRow::refuse_weight() const {
  refuse_extra_fields();
  if (!layout_.bare_attributes || weight_among_attributes(content_).empty()) return;
  throw BadLine("{} has a weight, and the first rows have none: give every edge one",
                shown(content_));
}

Weight TableRow::weight() const {
  refuse_extra_fields();
  return parse_weight(weight_, layout_.decimal_mark);
}

std::string_view name_in(const Field& field, int key, const TableLayout& layout,
                         std::string& spare) {
  if (layout.numbers_as_names[key] && !layout.as_typed &&
      field.text.find_first_of(".,e") != std::string_view::npos) {
    if (const auto id = try_id(field.text, layout.ids_always_have_decimals)) {
      return spare = std::to_string(raw(*id));
    }
  }
  // It would become one vertex with many edges.
  if (field.text == "\\N" && !layout.as_typed) {
    throw BadLine("a vertex is missing, as \\N stands for no value: remove such rows");
  }
  return parse_name(field, spare);
}

}  // namespace graphbsp
