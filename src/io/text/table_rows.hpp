// Reads one line of a table whose layout is known.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "src/io/text/values.hpp"

namespace graphbsp {

inline constexpr std::uint32_t kNoColumn = UINT32_MAX;

/// Plain data, so that it travels as bytes. Columns count from 0.
struct TableLayout {
  char separator = kBlanks;
  std::array<std::uint32_t, 2> keys{0, 1};  // the vertices; a list has only the first
  std::uint32_t weight = kNoColumn;
  std::uint32_t max_width = kNoColumn;  // where extra fields matter
  bool names = false;
  /// In a table of names: whether a row may begin with # or %, which otherwise begin a comment.
  bool hash_begins_name = false;
  bool percent_begins_name = false;
  std::uint32_t width = 0;  // of most rows
  char decimal_mark = '.';
  bool ids_always_have_decimals = false;
  /// Where numbers count as names: this key's column holds numbers, so 12.0 is the name 12.
  std::array<bool, 2> numbers_as_names{};
  /// Of the header's keys, to know the header when joined files repeat it; 0 without a header.
  std::uint64_t header_digest = 0;
  std::uint32_t first_heading_bytes = 0;
};

std::uint64_t digest_of_keys(std::string_view first, std::string_view second);

/// Whether a line that begins with # or % has the form of a row of names, not that of a remark.
bool could_be_row(std::string_view content, const TableLayout& layout);

/// All functions throw BadLine.
class TableRow {
 public:
  explicit TableRow(const TableLayout& layout) : layout_(layout) {}

  /// False if the line holds no data.
  bool read(std::string_view line);

  std::string_view text(int key) const { return keys_[key].text; }
  VertexId id(int key) const { return parse_id(text(key), layout_.ids_always_have_decimals); }
  /// Valid until the next row is read.
  std::string_view name(int key);
  bool has_weight() const { return !weight_.empty(); }
  Weight weight() const;
  /// An extra field may be a piece of a name or a weight, or a weight that earlier rows lack.
  void refuse_extra_fields() const;

 private:
  bool is_remark(std::string_view content) const;
  /// Returns the number of fields up to the last that is not empty.
  std::uint32_t split(std::string_view line, char separator);

  const TableLayout& layout_;
  std::array<Field, 2> keys_;
  std::string_view weight_;
  std::string_view content_;
  std::uint32_t filled_ = 0;
  std::array<std::string, 2> spare_;
};

}  // namespace graphbsp
