// Bytes that are read from front to back, with a look ahead. Streams stack: a file, its
// decompression, its decoding to UTF-8.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "graphbsp/core/buffer.hpp"

namespace graphbsp {

class ByteStream {
 public:
  explicit ByteStream(std::string name) : name_(std::move(name)) {}
  virtual ~ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  /// What errors call the input.
  const std::string& name() const { return name_; }

  /// The next `count` bytes, fewer only at the end. Valid until the next peek or read.
  std::string_view peek(std::size_t count);
  /// All bytes that are at hand: at least `count`, unless the stream ends first.
  std::string_view peek_at_least(std::size_t count);
  /// Passes over bytes that were peeked at.
  void skip(std::size_t count) { next_ += count; }
  /// Fills `into`, unless the stream ends first, and returns the number of bytes.
  std::size_t read(std::span<char> into);

 private:
  /// Delivers some bytes, or none at the end. `into` has room for kMinPull or more.
  virtual std::size_t pull(std::span<char> into) = 0;
  static constexpr std::size_t kMinPull = 64;

  std::string name_;
  Buffer<char> ahead_;
  std::size_t next_ = 0;
  bool ended_ = false;
};

using StreamPtr = std::unique_ptr<ByteStream>;

bool is_standard_input(std::string_view path);
/// Standard input, a pipe, or a descriptor such as /dev/fd/3, which is another file on each rank.
bool is_read_once(const std::string& path);
/// The path, or "standard input".
std::string display_name(const std::string& path);

/// A file or pipe, as it is.
StreamPtr open_raw(const std::string& path);
StreamPtr stream_of(std::string_view bytes, std::string name);

}  // namespace graphbsp
