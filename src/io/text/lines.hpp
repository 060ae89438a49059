// Lines that end in LF, CRLF or CR, and what can be wrong with one.
#pragma once

#include <fmt/core.h>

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

/// The place of the first CR or LF from `from` on, or the size.
inline std::size_t find_line_end(std::string_view text, std::size_t from = 0) {
  // Eight bytes at a time, past those that are too large to be either.
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  while (from < text.size()) {
    if (from + 8 <= text.size()) {
      std::uint64_t word = 0;
      std::memcpy(&word, text.data() + from, 8);
      const std::uint64_t small = (word - kOnes * ('\r' + 1)) & ~word & kOnes * 0x80;
      if (small == 0) {
        from += 8;
        continue;
      }
      from += __builtin_ctzll(small) / 8;
    }
    if (is_line_end(text[from])) return from;
    ++from;
  }
  return text.size();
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

/// A code fence is what is left of copying a table from a page.
inline bool is_comment(std::string_view content) {
  return content.starts_with('#') || content.starts_with('%') || content.starts_with("```");
}

}  // namespace graphbsp
