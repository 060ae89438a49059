// Cuts a file into pieces of whole lines or records, which can be parsed in any order.
#pragma once

#include <cstdint>
#include <string_view>

#include "graphbsp/core/file.hpp"
#include "src/io/formats/file_plan.hpp"

namespace graphbsp {

/// Stays in a core's own cache between being read and being parsed. Every record size divides it.
inline constexpr std::size_t kPieceBytes = 384 * kKiB;

/// The lines or records that begin from byte `first` to before byte `end` of the file's body, as
/// Parsing wants them. They lie in `space`. If the last line is too long, it is left out and
/// `too_long` is set.
std::string_view read_slice(const File& file, const FilePlan& plan, std::uint64_t first,
                            std::uint64_t end, Buffer<char>& space, bool& too_long);

/// Cuts a stream, from where it stands.
class Cutter {
 public:
  Cutter(StreamPtr stream, GraphFormat format) : stream_(std::move(stream)), format_(format) {}

  /// Appends the next piece, without padding; false at the end. Throws BadLine if the piece's
  /// first line is too long.
  bool append_piece(Buffer<char>& to);

 private:
  StreamPtr stream_;
  GraphFormat format_;
  Buffer<char> carried_;  // the start of the next line
};

/// Adds the padding that parsers need, and returns the text without it.
std::string_view pad(Buffer<char>& text);

}  // namespace graphbsp
