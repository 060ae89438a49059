// A long array that is either in memory or in a file. Kernels see it through spans either way.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/file.hpp"

namespace graphbsp {

enum class Residence { kMemory, kDisk };

template <class T>
class StoredArray {
 public:
  StoredArray() = default;
  explicit StoredArray(Buffer<T> values) : size_(values.size()), memory_(std::move(values)) {}
  /// `size` elements, yet to be written; on disk they go to a scratch file.
  StoredArray(std::uint64_t size, Residence residence) : size_(size) {
    if (residence == Residence::kMemory) {
      memory_ = Buffer<T>(size);
    } else {
      scratch_ = memory::hold_scratch(size * sizeof(T));
      file_ = std::make_shared<File>(File::scratch());
    }
  }
  /// `size` elements that lie in `file` from `byte_offset` on.
  StoredArray(std::shared_ptr<const File> file, std::uint64_t byte_offset, std::uint64_t size)
      : size_(size), file_(std::move(file)), byte_offset_(byte_offset) {}

  std::uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Residence residence() const { return file_ ? Residence::kDisk : Residence::kMemory; }

  /// The elements where they lie, or read into `spare`.
  std::span<const T> view(std::uint64_t first, std::size_t count, Buffer<T>& spare) const {
    if (!file_) return {memory_.data() + first, count};
    spare.clear();
    spare.reserve(count);
    file_->read(position(first), std::as_writable_bytes(std::span(spare.extend(count), count)));
    return spare;
  }

  /// Lets the disk fetch these elements while the caller computes.
  void read_ahead(std::uint64_t first, std::size_t count) const {
    if (file_) file_->read_ahead(position(first), count * sizeof(T));
  }

  /// Has `produce(span)` fill these elements, in place or by way of `spare`. Threads may fill
  /// separate parts at once.
  template <class Produce>
  void fill(std::uint64_t first, std::size_t count, Buffer<T>& spare, Produce&& produce) {
    if (!file_) {
      produce(memory_.span().subspan(first, count));
      return;
    }
    spare.resize(count);
    produce(spare.span());
    file_->write(position(first), std::as_bytes(spare.span()));
  }

  void truncate(std::uint64_t size) {
    size_ = size;
    if (file_) return;
    memory_.resize(size);
    memory_.shrink_to_fit();
  }

 private:
  std::uint64_t position(std::uint64_t index) const { return byte_offset_ + index * sizeof(T); }

  std::uint64_t size_ = 0;
  Buffer<T> memory_;
  std::shared_ptr<const File> file_;
  std::uint64_t byte_offset_ = 0;
  std::shared_ptr<void> scratch_;  // counts the file, if it is one
};

}  // namespace graphbsp
