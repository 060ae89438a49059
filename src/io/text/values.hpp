// Ids, weights and names from the text of a field.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "graphbsp/core/ids.hpp"
#include "src/io/text/fields.hpp"

namespace graphbsp {

inline constexpr std::size_t kMaxNameBytes = 4096;

/// The user's text for a message: in quotes, shortened, and with control characters escaped.
std::string shown(std::string_view text);

/// Reads up to 15 digits and moves past them. False if there are none, or more. It looks at up to
/// kTextPadding bytes.
inline bool take_digits(const char*& text, std::uint64_t& value) {
  static constexpr std::array<std::uint64_t, 8> kPowers{1,     10,     100,     1000,
                                                        10000, 100000, 1000000, 10000000};
  const auto load = [](const char* at, std::uint64_t& digits) {
    digits = word_at(at) ^ kEachByte * '0';
    const std::uint64_t others = ((digits + kEachByte * (0x80 - 10)) | digits) & kEachByte * 0x80;
    return others == 0 ? 8 : first_byte_of(others);
  };
  const auto convert = [](std::uint64_t digits, int count) {
    digits <<= 64 - 8 * count;
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
    return digits * (std::uint64_t{10000} << 32 | 1) >> 32;
  };
  std::uint64_t digits = 0;
  int count = load(text, digits);
  if (count == 0) return false;
  value = convert(digits, count);
  text += count;
  if (count < 8) return true;
  count = load(text, digits);
  if (count == 8) return false;
  if (count > 0) value = value * kPowers[count] + convert(digits, count);
  text += count;
  return true;
}

inline bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}
/// Whether a person would call it a number, valid as an id or not: -3, 1.5, 1,200 or 1e5.
bool looks_numeric(std::string_view text);
/// NA, null, #N/A and other marks for no value.
bool is_missing(std::string_view text);
/// Like 1.500 or 1,500, where the mark could set off decimals or thousands.
bool could_be_thousands(std::string_view text);

/// Also takes 12.0, and an exponent where no digit was rounded away. 1.000 is one only where
/// `always_decimals` says that all ids of the file are written so.
std::optional<VertexId> try_id(std::string_view text, bool always_decimals = false);
/// The same, but throws BadLine.
VertexId parse_id(std::string_view text, bool always_decimals = false);
/// A number in a header, or a count of neighbours.
std::uint64_t parse_count(std::string_view text);

/// Finite and not negative, or BadLine. The other mark than `decimal_mark` is taken for one too,
/// unless it could set off thousands.
Weight parse_weight(std::string_view text, char decimal_mark = '.');
Weight checked_weight(Weight weight);
/// In NetworkX's `{'weight': 2.5, ...}`, or with NumPy 2 `{'weight': np.float64(2.5)}`; else empty.
std::string_view weight_among_attributes(std::string_view text);

/// The name as the dictionary has it: valid UTF-8 in composed form (NFC), with plain spaces for
/// no-break ones, so that names that look the same are the same. It may lie in `spare`.
std::string_view parse_name(const Field& field, std::string& spare);
/// The same for a name on the command line. Throws bad input, with `lead` before the reason.
std::string stored_name(std::string_view typed, std::string_view lead = "");

}  // namespace graphbsp
