// Groups records by the range that their keys fall in, keeping their order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "graphbsp/core/range_index.hpp"

namespace graphbsp {

/// Reorders `records` and calls `take(range, its records)` for each range from `first` to before
/// `end` that has any. `spare` has room for all records.
///
/// Halving the ranges keeps both cursors in registers, and costs nothing for those that get
/// nothing.
template <class T, class Key, class Take>
void split_by_range(std::span<T> records, T* spare, const RangeIndex& ranges, int first, int end,
                    Key key, Take&& take) {
  if (records.empty()) return;
  if (end - first == 1) return take(first, records);
  const int middle = (first + end) / 2;
  const std::uint32_t border = ranges.begin(middle);
  std::size_t lows = 0;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const T record = records[i];
    spare[i - lows] = record;
    records[lows] = record;
    lows += key(record) < border;
  }
  std::copy_n(spare, records.size() - lows, records.data() + lows);
  split_by_range(records.first(lows), spare, ranges, first, middle, key, take);
  split_by_range(records.subspan(lows), spare, ranges, middle, end, key, take);
}

}  // namespace graphbsp
