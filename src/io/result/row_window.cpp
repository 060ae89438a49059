#include "src/io/result/row_window.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/random.hpp"

namespace graphbsp {
namespace {

std::uint64_t rank_count(const RangeIndex& teams) { return teams.end(teams.size() - 1); }

void deal_runs(const RangeIndex& teams, std::size_t mine, std::uint64_t most, RowWindow& window) {
  std::uint32_t largest = 1;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    largest = std::max(largest, teams.end(team) - teams.begin(team));
  }
  const std::uint64_t ranks = rank_count(teams);
  window.count = std::min(window.count, most * ranks / largest);
  const std::uint64_t begin = share_begin(window.count, teams.begin(mine), ranks);
  window.rows.resize(share_begin(window.count, teams.end(mine), ranks) - begin);
  std::iota(window.rows.begin(), window.rows.end(), window.first + begin);
}

// Multiples of the golden ratio spread evenly over any stretch of rows. Unlike taking turns, they
// do not fall into step with a pattern in the sources, such as the width of a grid.
void scatter(const RangeIndex& teams, std::size_t mine, std::uint64_t most, RowWindow& window) {
  std::vector<std::uint64_t> dealt(teams.size());
  for (std::uint64_t row = window.first; row < window.first + window.count; ++row) {
    const std::size_t team = teams.find(below(row * kGoldenRatio, rank_count(teams)));
    if (dealt[team]++ == most) {
      window.count = row - window.first;
    } else if (team == mine) {
      window.rows.push_back(row);
    }
  }
}

}  // namespace

RowWindow deal_rows(const RangeIndex& teams, int rank, Dealing dealing, std::uint64_t first,
                    std::uint64_t end, std::uint64_t most) {
  RowWindow window{teams.size() == 1 ? Dealing::kRuns : dealing, first, end - first, {}};
  (window.dealing == Dealing::kRuns ? deal_runs : scatter)(teams, teams.find(rank), most, window);
  return window;
}

RowOrder::RowOrder(Communicator& team, const RowWindow& window, std::size_t count)
    : all_(team.all_teams()) {
  std::uint64_t of_team = 0;
  const std::uint64_t first = team.allot(count, of_team);
  if (of_team != window.rows.size()) {
    throw failure("the job wrote {} rows for a window of {}", of_team, window.rows.size());
  }
  const std::span<const std::uint64_t> held = window.rows.span().subspan(first, count);
  const auto first_of = [&](int writer) {
    return window.first + share_begin(window.count, writer, all_.size());
  };
  first_of_share_ = first_of(all_.rank());
  for (int writer = 0; writer <= all_.size(); ++writer) {
    first_for_.push_back(std::ranges::lower_bound(held, first_of(writer)) - held.begin());
  }
  exchange_into(all_, parcels(std::as_bytes(held), sizeof(std::uint64_t)), rows_);
}

std::vector<Parcel> RowOrder::parcels(std::span<const std::byte> bytes,
                                      std::size_t row_bytes) const {
  std::vector<Parcel> all(all_.size());
  for (int writer = 0; writer < all_.size(); ++writer) {
    const std::size_t count = first_for_[writer + 1] - first_for_[writer];
    all[writer] = {writer, bytes.subspan(first_for_[writer] * row_bytes, count * row_bytes)};
  }
  return all;
}

void RowOrder::move(std::span<const std::byte> from, std::size_t row_bytes,
                    std::span<std::byte> to) const {
  if (row_bytes == 0) return;
  std::vector<std::size_t> next = rows_.first_from;
  const auto receive = [&](int sender, std::span<const std::byte> bytes) {
    for (; !bytes.empty(); bytes = bytes.subspan(row_bytes)) {
      const std::uint64_t place = rows_.records[next[sender]++] - first_of_share_;
      std::memcpy(&to[place * row_bytes], bytes.data(), row_bytes);
    }
  };
  all_.exchange(parcels(from, row_bytes), row_bytes, {.expect = {}, .receive = receive});
}

}  // namespace graphbsp
