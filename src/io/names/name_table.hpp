// Gives each distinct name that a rank meets a provisional number.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/ids.hpp"

namespace graphbsp {

/// A hash table in parts with a lock each. Threads share it, a batch at a time, so that its memory
/// does not grow with their number.
class NameTable {
 public:
  static constexpr int kPartBits = 5;
  static constexpr std::size_t kParts = 1 << kPartBits;

  /// One thread's names that wait for their numbers.
  class Batch {
   public:
    std::size_t size() const { return size_; }
    std::size_t bytes() const { return text_.size(); }
    /// Returns the name's place in the batch. A `prefix` other than NUL is put in front of it.
    std::uint32_t add(char prefix, std::string_view name);

   private:
    friend class NameTable;
    struct Entry {
      std::uint32_t hash;
      std::uint32_t start;
      std::uint32_t bytes;  // with the NUL
      std::uint32_t place;
    };
    Buffer<char> text_;
    std::array<Buffer<Entry>, kParts> entries_;
    std::uint32_t size_ = 0;
  };

  /// Where the names do not fit in memory: keeps none, and numbers each by `hashed_name_id`.
  void hash_only() { hash_only_ = true; }
  /// Sets `numbers` by place in the batch, and empties the batch.
  void number(Batch& batch, Buffer<VertexId>& numbers);

  /// Numbers lie below this, with few gaps.
  std::size_t number_limit() const;
  /// Frees the slots: no more names will come.
  void close();

  /// Calls `visit(number, name)` for each name of a part.
  template <class Visit>
  void for_each(std::size_t part, Visit&& visit) const {
    const Buffer<char>& records = parts_[part].records;
    std::size_t number = part;
    for (std::size_t at = 0; at < records.size(); number += kParts) {
      const std::string_view name = &records[at + kIndexBytes];
      visit(number, name);
      at += kIndexBytes + name.size() + 1;
    }
  }

 private:
  static constexpr std::size_t kIndexBytes = 4;

  struct Part {
    std::mutex mutex;
    /// The high bits of a name's hash above the place of its record plus one; 0 if vacant.
    Buffer<std::uint64_t> slots{16, 0};
    Buffer<char> records;  // each an index within the part, a name and a NUL
    std::uint32_t count = 0;

    void make_room(std::size_t more);
    std::uint32_t index_of(std::uint32_t hash, std::string_view name_and_nul);
  };

  std::array<Part, kParts> parts_;
  bool hash_only_ = false;
};

}  // namespace graphbsp
