#include "src/io/text/table_rows.hpp"

#include <algorithm>
#include <cctype>
#include <functional>

#include "graphbsp/core/random.hpp"

namespace graphbsp {

std::uint64_t digest_of_keys(std::string_view first, std::string_view second) {
  const std::hash<std::string_view> hash;
  return random_bits(hash(first), hash(second)) | 1;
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
  for (Field field; fields.next(field);) ++width;
  return width == layout.width;
}

bool TableRow::is_remark(std::string_view content) const {
  if (!layout_.names || !could_be_row(content, layout_)) return true;
  if (content[0] == '%') return !layout_.percent_begins_name;
  if (layout_.hash_begins_name) return false;
  if (layout_.keys[1] == kNoColumn || layout_.numbers_as_names[0]) return true;
  throw BadLine(
      "this could be a comment or a row whose first name begins with #: put a space after the # "
      "of a comment, or give --names to read such rows");
}

std::uint32_t TableRow::split(std::string_view line, char separator) {
  keys_ = {};
  weight_ = {};
  std::uint32_t filled = 0;
  Fields fields(line, separator);
  Field field;
  for (std::uint32_t column = 0; fields.next(field); ++column) {
    if (column == layout_.keys[0]) keys_[0] = field;
    if (column == layout_.keys[1]) keys_[1] = field;
    if (column == layout_.weight) weight_ = field.text;
    if (!field.text.empty()) filled = column + 1;
  }
  fields.require_closed_quotes();
  return filled;
}

bool TableRow::read(std::string_view line) {
  line = without_mark(line);
  const std::string_view content = trimmed(line);
  if (content.empty() || content == "\x1A") return false;  // DOS ends a file with Ctrl-Z
  if (is_comment(content) && is_remark(content)) return false;

  std::uint32_t filled = split(line, layout_.separator);
  if (layout_.separator == '\t' && !layout_.names && content.find('\t') == std::string_view::npos) {
    filled = split(line, kBlanks);  // a row typed into a file of numbers and tabs
  }
  if (filled == 0) return false;
  if (layout_.header_digest != 0 && text(0).size() == layout_.first_heading_bytes &&
      digest_of_keys(text(0), text(1)) == layout_.header_digest) {
    return false;
  }
  const std::uint32_t last_key =
      layout_.keys[1] == kNoColumn ? layout_.keys[0] : std::max(layout_.keys[0], layout_.keys[1]);
  if (filled <= last_key) {
    throw BadLine("{} has no vertex in column {}; the fields of this table are separated by {}",
                  shown(content), last_key + 1, separator_name(layout_.separator));
  }
  content_ = content;
  filled_ = filled;
  if (layout_.names && layout_.separator != '\t') refuse_extra_fields();
  return true;
}

void TableRow::refuse_extra_fields() const {
  if (filled_ <= layout_.max_width) return;
  throw BadLine(
      "{} has {} fields, and the table {}: put quotes around a value that holds {}, or choose "
      "fields with --columns",
      shown(content_), filled_, layout_.max_width, separator_name(layout_.separator));
}

Weight TableRow::weight() const {
  refuse_extra_fields();
  return parse_weight(weight_, layout_.decimal_mark);
}

std::string_view TableRow::name(int key) {
  const std::string_view typed = text(key);
  if (layout_.numbers_as_names[key] && typed.find_first_of(".,e") != std::string_view::npos) {
    if (const auto id = try_id(typed, layout_.ids_always_have_decimals)) {
      return spare_[key] = std::to_string(raw(*id));
    }
  }
  return parse_name(keys_[key], spare_[key]);
}

}  // namespace graphbsp
