// The rows that all teams compute between two meetings, and how they are shared out.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/comm/exchange.hpp"

namespace graphbsp {

enum class Dealing {
  /// Each team gets consecutive rows, which are then in the order of the ranks that write them.
  kRuns,
  /// Row by row, for rows that differ much in cost. They must then travel to their writers.
  kScattered
};

struct RowWindow {
  Dealing dealing;
  std::uint64_t first;  // these two of all teams
  std::uint64_t count;
  Buffer<std::uint64_t> rows;  // of one team, rising; perhaps none
};

/// The next window of the rows from `first` to before `end`, for the team that has `rank`. A team
/// gets rows in proportion to its ranks, and at most `most`.
RowWindow deal_rows(const RangeIndex& teams, int rank, Dealing dealing, std::uint64_t first,
                    std::uint64_t end, std::uint64_t most);

/// Takes a scattered window's rows to their writers: an even share to each of all teams' ranks, in
/// rank order. All members are collective for all teams.
class RowOrder {
 public:
  /// The ranks of `team` hold its rows in rank order, and this one has `count`.
  RowOrder(Communicator& team, const RowWindow& window, std::size_t count);

  /// `values` has `width` for each row that this rank holds. Returns those of its share.
  template <class T>
  Buffer<T> apply(std::span<const T> values, std::size_t width) const {
    Buffer<T> ordered(rows_.records.size() * width);
    move(std::as_bytes(values), width * sizeof(T), std::as_writable_bytes(ordered.span()));
    return ordered;
  }

 private:
  std::vector<Parcel> parcels(std::span<const std::byte> bytes, std::size_t row_bytes) const;
  void move(std::span<const std::byte> from, std::size_t row_bytes, std::span<std::byte> to) const;

  Communicator& all_;
  std::uint64_t first_of_share_;
  std::vector<std::size_t> first_for_;  // by writer: the first held row that goes there
  Inbox<std::uint64_t> rows_;           // the share's, by the rank that holds them
};

}  // namespace graphbsp
