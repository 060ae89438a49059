// Many binary searches of rows at once. They advance in turns, so their cache misses overlap.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "graphbsp/core/prefetch.hpp"
#include "src/walk/path/window.hpp"

namespace graphbsp::path {

class EdgeSearch {
 public:
  explicit EdgeSearch(const EdgeBlock& block) : block_(block) {}

  /// Up to kChunk times. Searches are indexed from 0 in the order of these calls.
  void add(std::uint32_t row, std::uint32_t neighbor) {
    const std::uint32_t degree = block_.degree(row);
    searches_[count_] = {block_.begin(row), degree, neighbor};
    prefetch(block_.neighbors + block_.begin(row) + degree / 2);
    open_[open_count_] = count_;
    open_count_ += degree > 1;
    ++count_;
  }

  void run() {
    while (open_count_ > 0) {
      for (const std::uint16_t index : std::span(open_).first(std::exchange(open_count_, 0))) {
        Search& search = searches_[index];
        const std::uint32_t half = search.count / 2;
        const bool is_later = block_.neighbors[search.first + half] <= search.neighbor;
        search.first += half & -static_cast<std::uint32_t>(is_later);
        search.count -= half;
        prefetch(block_.neighbors + search.first + search.count / 2);
        open_[open_count_] = index;
        open_count_ += search.count > 1;
      }
    }
  }

  bool found(std::size_t index) const {
    const Search& search = searches_[index];
    return search.count > 0 && block_.neighbors[search.first] == search.neighbor;
  }

  /// Of all edges from the row to the neighbour.
  Weight weight(std::size_t index, std::uint32_t row) const {
    if (!found(index)) return 0;
    Weight sum = 0;
    std::uint32_t edge = searches_[index].first + 1;
    while (edge > block_.begin(row) && block_.neighbors[edge - 1] == searches_[index].neighbor) {
      sum += block_.weight(--edge);
    }
    return sum;
  }

 private:
  /// The row's last edge to `neighbor`, if it has one, is among the `count` from `first`.
  struct Search {
    std::uint32_t first;
    std::uint32_t count;
    std::uint32_t neighbor;
  };

  const EdgeBlock block_;
  std::array<Search, kChunk> searches_;
  std::array<std::uint16_t, kChunk> open_;
  std::size_t count_ = 0;
  std::size_t open_count_ = 0;
};

}  // namespace graphbsp::path
