// Reads one line of a table whose layout is known.
#pragma once

#include <algorithm>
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
  bool bare_attributes = false;         // weights are wanted, and the first rows' `{...}` have none
  bool names = false;
  /// In a table of names: whether a row may begin with # or %, which otherwise begin a comment.
  bool hash_begins_name = false;
  bool percent_begins_name = false;
  std::uint32_t width = 0;  // of most rows
  char decimal_mark = '.';
  bool ids_always_have_decimals = false;
  /// Where numbers count as names: this key's column holds numbers, so 12.0 is the name 12.
  std::array<bool, 2> numbers_as_names{};
  bool as_typed = false;  // --names
  /// Ids are filled up with zeros to this many digits.
  std::uint32_t id_digits = 1;
  /// Of the header's line, to know it when joined files repeat it; 0 bytes without a header.
  std::uint64_t header_digest = 0;
  std::uint32_t header_bytes = 0;

  void skip_copies_of(std::string_view header_line);
  /// Whether an id of so many digits, of which `first` is the first, has the usual zeros in front.
  bool pads_as_usual(std::size_t digits, char first) const {
    return digits == id_digits || (digits > id_digits && first != '0');
  }
  /// Takes `id_digits` from an id such as 007.
  void note_padding(std::string_view id);
};

/// Whether a line that begins with # or % has the form of a row of names, not that of a remark.
bool could_be_row(std::string_view content, const TableLayout& layout);

/// The name in the field of a key. It may lie in `spare`. Throws BadLine.
std::string_view name_in(const Field& field, int key, const TableLayout& layout,
                         std::string& spare);

/// All functions throw BadLine.
class TableRow {
 public:
  explicit TableRow(const TableLayout& layout) : layout_(layout) {}

  /// False if the line holds no data.
  bool read(std::string_view line);

  std::string_view text(int key) const { return keys_[key].text; }
  VertexId id(int key) const { return parse_id(text(key), layout_.ids_always_have_decimals); }
  /// Valid until the next row is read.
  std::string_view name(int key) { return name_in(keys_[key], key, layout_, spare_[key]); }
  bool has_weight() const { return !weight_.empty(); }
  /// The row or the header has the weight's field, and the row has nothing in it.
  bool has_empty_weight() const {
    return weight_.empty() && layout_.weight != kNoColumn &&
           (fields_ > layout_.weight || layout_.header_bytes > 0);
  }
  Weight weight() const;
  /// For a table whose first rows have no weights.
  void refuse_weight() const;

  /// How many lines were passed over as copies of the header.
  std::uint64_t header_copies() const { return header_copies_; }

 private:
  std::uint32_t last_key() const {
    return layout_.keys[1] == kNoColumn ? layout_.keys[0]
                                        : std::max(layout_.keys[0], layout_.keys[1]);
  }
  /// An extra field may be a piece of a name or a weight, or a weight that earlier rows lack.
  void refuse_extra_fields() const;
  bool is_remark(std::string_view content) const;
  /// Returns the number of fields up to the last that is not empty.
  std::uint32_t split(std::string_view line, char separator);

  const TableLayout& layout_;
  std::array<Field, 2> keys_;
  std::string_view weight_;
  std::string_view content_;
  std::uint32_t fields_ = 0;
  std::uint32_t filled_ = 0;
  std::uint64_t header_copies_ = 0;
  std::array<std::string, 2> spare_;
};

}  // namespace graphbsp
