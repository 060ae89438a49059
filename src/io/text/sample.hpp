// The start of a text. All that must be guessed is decided from it, so every rank count decides
// alike.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/bytes/byte_stream.hpp"

namespace graphbsp {

/// Where the data begins, below comments, titles and headers.
struct BodyStart {
  std::uint64_t offset = 0;
  std::uint64_t lines_before = 0;
};

struct SampleLine {
  std::string_view text;
  BodyStart start;
  BodyStart next;
  bool comment = false;

  std::uint64_t number() const { return next.lines_before; }
};

struct Sample {
  std::string file;
  /// The lines that are not blank. They lie in the stream, until that is next peeked at or read.
  std::vector<SampleLine> lines;
  BodyStart end;
  bool whole = false;  // the text has no more lines
};

/// Peeks at up to a thousand lines besides comments. Refuses what is plainly not text.
Sample take_sample(ByteStream& stream, std::size_t max_line_bytes);

/// A line as a row of a table.
struct Row {
  const SampleLine* line;
  std::vector<std::string_view> cells;  // without the empty ones at the end
  std::size_t width = 0;                // with them
  bool open_quote = false;

  /// Empty beyond the last.
  std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

Row split_row(const SampleLine& line, std::string_view text, char separator);
/// The lines that are neither comments nor bare separators.
std::vector<Row> split_rows(const Sample& sample, char separator);
/// The most frequent width; of equally frequent ones, that of the later row.
std::size_t usual_width(const std::vector<Row>& rows);

/// A tab, a semicolon, a comma, a bar or kBlanks.
char choose_separator(const Sample& sample);

}  // namespace graphbsp
