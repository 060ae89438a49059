// The array for plain data: charged to the memory budget, on huge pages, and never zeroed unasked.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "graphbsp/core/memory.hpp"

namespace graphbsp {

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>, "a Buffer holds plain records");

 public:
  using value_type = T;

  Buffer() = default;
  /// `count` elements with no value yet.
  explicit Buffer(std::size_t count) { reserve(size_ = count); }
  Buffer(std::size_t count, const T& value) { assign(count, value); }
  explicit Buffer(std::span<const T> values) { append(values); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() = default;

  void swap(Buffer& other) noexcept {
    block_.swap(other.block_);
    std::swap(size_, other.size_);
  }

  T* data() { return static_cast<T*>(block_.data()); }
  const T* data() const { return static_cast<const T*>(block_.data()); }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return block_.bytes() / sizeof(T); }
  bool empty() const { return size_ == 0; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }
  T& back() { return data()[size_ - 1]; }
  const T& back() const { return data()[size_ - 1]; }
  std::span<T> span() { return {data(), size_}; }
  std::span<const T> span() const { return {data(), size_}; }

  void reserve(std::size_t count) {
    if (count * sizeof(T) > block_.bytes()) reallocate(count);
  }
  void shrink_to_fit() { reallocate(size_); }
  void clear() { size_ = 0; }
  /// New elements have no value yet.
  void resize(std::size_t count) {
    if (count * sizeof(T) > block_.bytes()) [[unlikely]] {
      grow(count);
    }
    size_ = count;
  }
  /// Adds `count` elements with no value yet, and returns the first.
  T* extend(std::size_t count) {
    resize(size_ + count);
    return end() - count;
  }
  /// Drops the elements from `new_end` on.
  void truncate(const T* new_end) { size_ = static_cast<std::size_t>(new_end - data()); }
  void push_back(T value) { *extend(1) = value; }
  void pop_back() { --size_; }
  void append(std::span<const T> values) {
    if (!values.empty()) std::memcpy(extend(values.size()), values.data(), values.size_bytes());
  }
  void assign(std::size_t count, T value) {
    clear();
    reserve(count);
    std::fill_n(extend(count), count, value);
  }

 private:
  /// A large block grows by remapping, without a copy. So it can grow in smaller steps, which
  /// leaves less of the budget on unused capacity.
  [[gnu::noinline]] void grow(std::size_t count) {
    const std::size_t step = block_.bytes() < 4 * kMiB ? capacity() / 2 : capacity() / 8;
    reallocate(std::max(count, capacity() + step));
  }
  void reallocate(std::size_t count) { block_.resize(count * sizeof(T), size_ * sizeof(T)); }

  std::size_t size_ = 0;
  memory::Block block_;
};

/// The records that `bytes` holds. They must be aligned for T.
template <class T>
std::span<const T> records_in(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace graphbsp
