// The fields of a line, with quotes as in CSV.
#pragma once

#include <cstddef>
#include <string_view>

#include "src/io/bytes/byte_stream.hpp"
#include "src/io/text/lines.hpp"

namespace graphbsp {

/// Separators besides the plain characters: any run of spaces and tabs, and none at all.
inline constexpr char kBlanks = ' ';
inline constexpr char kWholeLine = '\n';
/// One colon or two, as in MovieLens's `1::1193::5`.
inline constexpr char kColons = ':';

struct Field {
  std::string_view text;  // without the blanks or quotes around it
  bool quoted = false;    // so two quotes in the text stand for one
};

class Fields {
 public:
  Fields(std::string_view line, char separator)
      : next_(line.data()), end_(line.data() + line.size()), separator_(separator) {}

  bool next(Field& field) {
    if (done_) return false;
    while (next_ != end_ && is_padding(*next_)) ++next_;
    const char* const begin = next_;
    if (begin == end_) {
      done_ = true;
      field = {};
      return separator_ != kBlanks;
    }
    if (*begin == '"' && take_quoted(field)) return true;
    if (separator_ == kBlanks) {
      if ((*begin == '#' || *begin == '{') && take_rest(field)) return !field.text.empty();
      next_ = find_either(next_, end_, ' ', '\t');
      field = {{begin, next_}};
      return true;
    }
    next_ = find_either(next_, end_, separator_, separator_);
    const char* last = next_;
    while (last != begin && is_blank(last[-1])) --last;
    field = {{begin, last}};
    pass_separator();
    return true;
  }

  /// Whether a quote was still open at the end of the line.
  bool open_quote() const { return open_quote_; }
  void require_closed_quotes() const;

 private:
  bool is_padding(char c) const { return c == ' ' || (c == '\t' && separator_ != '\t'); }
  void pass_separator() {
    done_ = next_ == end_;
    if (!done_) ++next_;
    if (separator_ == kColons && next_ != end_ && *next_ == kColons) ++next_;
  }
  /// If text follows the closing quote, as in `"Weird Al" Yankovic`, the quotes are part of it:
  /// this then moves past them and returns false.
  bool take_quoted(Field& field);
  /// Takes a comment at the end of the line, or the attributes that NetworkX writes there.
  bool take_rest(Field& field);

  const char* next_;
  const char* end_;
  char separator_;
  bool done_ = false;
  bool open_quote_ = false;
};

/// "commas"
std::string_view separator_name(char separator);

/// Puts each row on one line: a line break inside quotes becomes a vertical tab. Empty lines
/// after the row make up for those, so that line numbers stay true.
StreamPtr join_quoted_lines(StreamPtr text, char separator);

}  // namespace graphbsp
