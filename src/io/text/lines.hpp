// Lines that end in LF, CRLF or CR, and what can be wrong with one.
#pragma once

#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/memory.hpp"

namespace graphbsp {

inline constexpr std::size_t kMaxTableLineBytes = kMiB;
/// A line of an adjacency format holds all neighbours of a hub.
inline constexpr std::size_t kMaxAdjacencyLineBytes = 256 * kMiB;

/// Parsers look this far beyond the text that they are given, so the bytes must be readable.
inline constexpr std::size_t kTextPadding = 16;

/// Thrown by a parser. Its caller knows the file and the line.
class BadLine : public std::runtime_error {
 public:
  template <class... Args>
  explicit BadLine(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

inline BadLine line_too_long(std::size_t limit) {
  return BadLine("the line is longer than the limit of {}", format_bytes(limit));
}

inline Error error_at(std::string_view file, std::uint64_t line, std::string_view problem) {
  return bad_input("{}, line {}: {}", file, line, problem);
}

inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Text is scanned eight bytes at a time, of which the first lies lowest in the word.
inline constexpr std::uint64_t kEachByte = 0x0101010101010101;

inline std::uint64_t word_at(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// Has the top bit set in the first byte that is below `bound`, and in none before it.
inline std::uint64_t bytes_below(std::uint64_t word, char bound) {
  return (word - kEachByte * bound) & ~word & kEachByte * 0x80;
}

inline int first_byte_of(std::uint64_t marks) { return std::countr_zero(marks) / 8; }

/// The first `a` or `b` from `at` on, or `end`.
inline const char* find_either(const char* at, const char* end, char a, char b) {
  for (; end - at >= 8; at += 8) {
    const std::uint64_t word = word_at(at);
    const std::uint64_t found =
        bytes_below(word ^ kEachByte * a, 1) | bytes_below(word ^ kEachByte * b, 1);
    if (found != 0) return at + first_byte_of(found);
  }
  while (at != end && *at != a && *at != b) ++at;
  return at;
}

/// The place of the first CR or LF from `from` on, or the size.
inline std::size_t find_line_end(std::string_view text, std::size_t from = 0) {
  return find_either(text.data() + from, text.data() + text.size(), '\n', '\r') - text.data();
}

/// Where the next line begins, given where one ends.
inline std::size_t after_line_end(std::string_view text, std::size_t end) {
  if (end == text.size()) return end;
  return end + (text[end] == '\r' && end + 1 < text.size() && text[end + 1] == '\n' ? 2 : 1);
}

/// Removes the first line from `text`, and returns it without its end.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, find_line_end(text));
  text.remove_prefix(after_line_end(text, line.size()));
  return line;
}

/// Joining files leaves their byte-order marks in front of lines.
inline std::string_view without_mark(std::string_view line) {
  return line.starts_with("\xEF\xBB\xBF") ? line.substr(3) : line;
}

inline std::string_view content_of(std::string_view line) { return trimmed(without_mark(line)); }

/// Such a cell at the start of a row must not hide the row.
inline bool begins_with_spreadsheet_error(std::string_view content) {
  for (const char* error : {"#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"}) {
    if (content.starts_with(error)) return true;
  }
  return false;
}

/// A code fence is what is left of copying a table from a page.
inline bool is_comment(std::string_view content) {
  if (content.starts_with('#')) return !begins_with_spreadsheet_error(content);
  return content.starts_with('%') || content.starts_with("```");
}

}  // namespace graphbsp
