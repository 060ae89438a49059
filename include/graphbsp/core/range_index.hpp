// Finds which of some consecutive ranges holds a value, in constant time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace graphbsp {

class RangeIndex {
 public:
  RangeIndex() : RangeIndex({0, 0}) {}
  /// Range i is [bounds[i], bounds[i + 1]); bounds[0] is 0. Ranges may be empty.
  explicit RangeIndex(std::vector<std::uint32_t> bounds) : bounds_(std::move(bounds)) {
    // A table gives the first range of each cell of values, and `find` scans on from there. With
    // this many cells for each range, the scan seldom moves, so its branch is predictable.
    constexpr std::size_t kCellsPerRange = 64;
    const int cell_bits = static_cast<int>(std::bit_width(size() * kCellsPerRange));
    shift_ = std::max(0, static_cast<int>(std::bit_width(bounds_.back())) - cell_bits);
    std::uint32_t range = 0;
    for (std::uint64_t value = 0; value < bounds_.back(); value += std::uint64_t{1} << shift_) {
      while (value >= bounds_[range + 1]) ++range;
      first_range_in_cell_.push_back(range);
    }
  }

  bool operator==(const RangeIndex&) const = default;
  std::size_t size() const { return bounds_.size() - 1; }
  std::uint32_t begin(std::size_t range) const { return bounds_[range]; }
  std::uint32_t end(std::size_t range) const { return bounds_[range + 1]; }

  std::uint32_t find(std::uint32_t value) const {
    std::uint32_t range = first_range_in_cell_[value >> shift_];
    while (value >= bounds_[range + 1]) ++range;
    return range;
  }

 private:
  std::vector<std::uint32_t> bounds_;
  std::vector<std::uint32_t> first_range_in_cell_;
  int shift_ = 0;
};

}  // namespace graphbsp
