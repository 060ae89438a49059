// A set of vertices that fits the first-level cache, at the price of a few false members.
#pragma once

#include <bit>
#include <cstdint>

#include "graphbsp/core/buffer.hpp"

namespace graphbsp::ppr {

/// A view of `words`, to be copied into hot loops.
class BitFilter {
 public:
  /// Empty, with room for `members`.
  BitFilter(Buffer<std::uint64_t>& words, std::size_t members) {
    constexpr std::size_t kBitsPerMember = 16;
    words.assign(std::bit_ceil(members * kBitsPerMember / 64), 0);
    words_ = words.data();
    mask_ = words.size() - 1;
  }

  void insert(std::uint32_t vertex) const {
    words_[vertex / 64 & mask_] |= std::uint64_t{1} << vertex % 64;
  }
  bool may_contain(std::uint32_t vertex) const {
    return (words_[vertex / 64 & mask_] >> vertex % 64 & 1) != 0;
  }

 private:
  std::uint64_t* words_;
  std::size_t mask_;
};

}  // namespace graphbsp::ppr
