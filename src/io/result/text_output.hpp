// Output whose rows vary in length: each rank's bytes follow those of the rank before.
#pragma once

#include <charconv>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/stash.hpp"
#include "src/io/result/output_file.hpp"

namespace graphbsp {

/// Tab-separated lines.
class Lines {
 public:
  template <class Number>
  void number(Number value) {
    constexpr std::size_t kLongest = 32;
    char* begin = text_.extend(kLongest);
    char* end = std::to_chars(begin, begin + kLongest, value).ptr;
    *end = '\t';
    text_.truncate(end + 1);
  }
  /// Quoted as in CSV, where it would otherwise not read back as one field.
  void name(std::string_view name);
  void end_line() { text_.back() = '\n'; }

  Buffer<char>& text() { return text_; }

 private:
  Buffer<char> text_;
};

class TextOutput {
 public:
  explicit TextOutput(OutputFile& file) : file_(file) {}

  /// Has `format(i, lines)` called for every i below `count`, on all threads, and keeps the text.
  void add(std::size_t count, const std::function<void(std::size_t, Lines&)>& format);
  /// Collective: writes all that the ranks have added.
  void flush();

  std::uint64_t size() const { return size_; }
  void resume_at(std::uint64_t size) { size_ = size; }

 private:
  void keep(std::span<const std::byte> text);
  void flush_to_stream();

  OutputFile& file_;
  std::uint64_t size_ = 0;
  std::uint64_t added_ = 0;
  std::vector<Lines> lines_;
  // Rank 0 knows its offset and writes at once; the others' text waits here.
  std::optional<Stash> waiting_;
  std::vector<Stash::Piece> pieces_;
};

}  // namespace graphbsp
