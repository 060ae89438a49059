#include "src/io/text/values.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>

namespace graphbsp {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kNarrowSpace = "\xE2\x80\xAF";
constexpr std::size_t kMaxNumberChars = 64;

template <class Integer>
std::optional<Integer> whole(std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

/// For an id with a decimal mark or an exponent.
std::optional<std::int64_t> whole_from_decimal(std::string_view text) {
  const std::size_t e = std::min(text.find_first_of("eE"), text.size());
  const std::optional<int> exponent =
      e == text.size() ? 0 : whole<int>(without_plus(text.substr(e + 1)));
  const std::size_t mark = std::min(text.find_first_of(".,"), e);
  if (!exponent || *exponent < 0 || *exponent > 18 || mark == 0) return std::nullopt;
  std::string decimals(mark < e ? text.substr(mark + 1, e - mark - 1) : "");
  const auto shift = static_cast<std::size_t>(*exponent);
  if (decimals.size() < shift) {
    // R writes 100000 as 1e+05. A spreadsheet's 1.23E+11 has lost digits.
    if (mark < e || text[e] == 'E') return std::nullopt;
    decimals.resize(shift, '0');
  }
  if (decimals.find_first_not_of('0', shift) != std::string::npos) return std::nullopt;
  return whole<std::int64_t>(std::string(text.substr(0, mark)) + decimals.substr(0, shift));
}

std::optional<Weight> real(std::string_view text, char decimal_mark) {
  Weight value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = fast_float::from_chars_advanced(
      text.data(), last, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  if (error != std::errc{} || end != last) return std::nullopt;
  return value;
}

bool is_printable_ascii(std::string_view text) {
  if (text.size() < 8) {
    return std::all_of(text.begin(), text.end(), [](signed char c) { return c >= ' '; });
  }
  std::uint64_t outside = 0;
  for (std::size_t at = 0; at < text.size(); at += 8) {
    const std::uint64_t word = word_at(&text[std::min(at, text.size() - 8)]);
    outside |= bytes_below(word, ' ') | (word & kEachByte * 0x80);
  }
  return outside == 0;
}

std::string_view composed(std::string_view name, std::string& spare) {
  const auto length = static_cast<std::int32_t>(name.size());
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, name.data(), length, &status);
  if (status == U_INVALID_CHAR_FOUND) {
    throw BadLine("the name {} is not UTF-8: give the file's encoding, e.g. --encoding cp1252",
                  shown(name));
  }
  status = U_ZERO_ERROR;
  const icu::Normalizer2* const nfc = icu::Normalizer2::getNFCInstance(status);
  if (nfc == nullptr) throw failure("cannot load Unicode's tables: {}", u_errorName(status));
  const icu::StringPiece piece(name.data(), length);
  if (nfc->isNormalizedUTF8(piece, status) && !name.contains(kNoBreakSpace)) {
    return name;
  }
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  nfc->normalizeUTF8(0, piece, sink, nullptr, status);
  boost::replace_all(result, kNoBreakSpace, " ");
  spare = trimmed(result);
  return spare;
}

}  // namespace

std::string shown(std::string_view text) {
  constexpr std::size_t kShownBytes = 80;
  // fmt's UTF-8 decoder reads four bytes at a time, so pad with spaces to keep it within the
  // string.
  const std::string escaped =
      fmt::format("{:?}", std::string(text.substr(0, kShownBytes)) + "    ");
  const std::string_view inner = std::string_view(escaped).substr(1, escaped.size() - 2);
  return fmt::format("'{}{}'", inner.substr(0, inner.find_last_not_of(' ') + 1),
                     text.size() > kShownBytes ? "..." : "");
}

bool looks_numeric(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (real(text, '.') || real(text, ',')) return is_digit(text.back()) || is_digit(text.front());
  // Or digits in groups of three, perhaps with decimals. An IPv4 address has too many points.
  std::size_t digits = 0;
  std::size_t groups = 0;
  if (std::count(text.begin(), text.end(), '.') > 2) return false;
  while (!text.empty()) {
    if (is_digit(text[0])) {
      ++digits;
      text.remove_prefix(1);
      continue;
    }
    const std::size_t mark = text.starts_with(kNoBreakSpace) ? kNoBreakSpace.size()
                             : text.starts_with(kNarrowSpace)
                                 ? kNarrowSpace.size()
                                 : std::string_view(".,'").find(text[0]) < 3;
    if (mark == 0 || digits == 0 || digits > 3 || (groups > 0 && digits != 3)) return false;
    text.remove_prefix(mark);
    digits = 0;
    ++groups;
  }
  return digits > 0;
}

bool is_missing(std::string_view text) {
  constexpr std::string_view kMarks = " - -- ? . na n/a nan null none \\n inf -inf infinity ";
  return begins_with_spreadsheet_error(text) ||
         kMarks.find(fmt::format(" {} ", boost::to_lower_copy(std::string(text)))) !=
             std::string_view::npos;
}

bool could_be_thousands(std::string_view text) {
  const std::size_t mark = text.find_first_of(".,");
  return mark >= 1 && mark <= 3 && text.size() == mark + 4 && text[0] != '0' &&
         std::count_if(text.begin(), text.end(), is_digit) == static_cast<int>(mark) + 3;
}

std::optional<VertexId> try_id(std::string_view text, bool always_decimals) {
  text = without_plus(trimmed(text));
  if (text.empty() || !is_digit(text[0]) || text.size() > kMaxNumberChars) return std::nullopt;
  std::optional<std::int64_t> id = whole<std::int64_t>(text);
  if (!id && (always_decimals || !could_be_thousands(text))) id = whole_from_decimal(text);
  if (!id) return std::nullopt;
  return VertexId{*id};
}

VertexId parse_id(std::string_view text, bool always_decimals) {
  if (const std::optional<VertexId> id = try_id(text, always_decimals)) return *id;
  if (trimmed(text).empty()) throw BadLine("a vertex is missing: its field is empty");
  // For these, --names would go on to read a wrong graph.
  if (is_missing(text))
    throw BadLine("a vertex is missing, as {} stands for no value: remove such rows", shown(text));
  if (looks_numeric(text) && text.contains("E+")) {
    throw BadLine("{} may have lost digits to rounding: export the ids again, as text",
                  shown(text));
  }
  std::string_view problem = "is not a number, as the other ids are";
  if (std::all_of(text.begin(), text.end(), is_digit)) {
    problem = "is above the largest id, 9223372036854775807";
  } else if (looks_numeric(text)) {
    problem = "is not a plain whole number (ids have no decimals or thousands separators)";
    if (text[0] == '-') problem = "is negative, and ids are not";
  }
  throw BadLine("{} {}; if the ids are names, give --names", shown(text), problem);
}

std::uint64_t parse_count(std::string_view text) {
  if (const std::optional<VertexId> count = try_id(text)) return raw(*count);
  throw BadLine("{} is not a count from 0 to {}", shown(text), INT64_MAX);
}

Weight checked_weight(Weight weight) {
  if (weight < 0) throw BadLine("the weight {} is negative", weight);
  if (!std::isfinite(weight)) throw BadLine("the weight {} is not a finite number", weight);
  return weight + 0.0;  // -0 becomes 0
}

std::string_view weight_among_attributes(std::string_view text) {
  constexpr std::string_view kKey = "'weight':";
  const auto is_nested = [&](std::size_t key) {
    const std::string_view before = text.substr(0, key);
    return std::ranges::count(before, '{') > std::ranges::count(before, '}') + 1;
  };
  std::size_t key = text.find(kKey);
  if (key != std::string_view::npos && is_nested(key)) key = text.rfind(kKey);
  if (key == std::string_view::npos || is_nested(key)) return {};
  text.remove_prefix(key + kKey.size());
  text = trimmed(text.substr(0, text.find_first_of(",})")));
  return text.starts_with("np.") ? text.substr(text.find('(') + 1) : text;
}

Weight parse_weight(std::string_view text, char decimal_mark) {
  text = without_plus(trimmed(text.starts_with('{') ? weight_among_attributes(text) : text));
  if (text.empty()) throw BadLine("the weight is missing");
  std::optional<Weight> weight = real(text, decimal_mark);
  if (!weight && !could_be_thousands(text)) weight = real(text, decimal_mark == '.' ? ',' : '.');
  if (weight) return checked_weight(*weight);
  if (looks_numeric(text)) {
    throw BadLine("the weight {} may have a thousands separator: save the file without them",
                  shown(text));
  }
  throw BadLine("the weight {} is not a number", shown(text));
}

std::string_view parse_name(const Field& field, std::string& spare) {
  std::string_view name = field.text;
  if (name.size() > kMaxNameBytes) {
    throw BadLine("a name has {} bytes; the limit is {}", name.size(), kMaxNameBytes);
  }
  const bool ascii = is_printable_ascii(name);
  if (!ascii && std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; })) {
    throw BadLine("the name {} holds a tab, a line break or another control character",
                  shown(name));
  }
  if (field.quoted && name.contains('"')) {
    spare.clear();
    for (std::size_t i = 0; i < name.size(); i += name[i] == '"' ? 2 : 1) spare += name[i];
    name = spare;
  }
  if (!ascii) name = composed(name, spare);
  if (name.empty()) throw BadLine("a vertex is missing: its field is empty");
  return name;
}

std::string stored_name(std::string_view typed, std::string_view lead) {
  std::string spare;
  try {
    return std::string(parse_name({typed}, spare));
  } catch (const BadLine& problem) {
    throw bad_input("{}{}", lead, problem.what());
  }
}

}  // namespace graphbsp
