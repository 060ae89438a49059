#include "src/ppr/tally/running_tally.hpp"

#include <algorithm>

namespace graphbsp::ppr {

void RunningTally::reset(std::size_t entries) {
  vertices_.reset(entries);
  sums_.clear();
}

void RunningTally::reserve(std::size_t entries) { vertices_.reserve(entries); }

void RunningTally::add(std::span<const Visit> visits, std::uint32_t* entries) {
  constexpr std::size_t kBatch = VertexTable::kBatch;
  for (std::size_t first = 0; first < visits.size(); first += kBatch) {
    const auto batch = visits.subspan(first, std::min(kBatch, visits.size() - first));
    std::uint32_t* const found = entries + first;
    vertices_.add_batch(
        batch.size(), [batch](std::size_t i) { return raw(batch[i].vertex); }, found);
    const std::size_t added = vertices_.size() - sums_.size();
    std::fill_n(sums_.extend(added), added, VisitSum{});
    VisitSum* const sums = sums_.data();
    for (std::size_t i = 0; vertices_.beyond_cache() && i < batch.size(); ++i) {
      prefetch<Access::kWrite>(sums + found[i]);
    }
    for (std::size_t i = 0; i < batch.size(); ++i) sums[found[i]] += VisitSum::of(batch[i]);
  }
}

VisitSum RunningTally::append_to(Buffer<Visit>& visits) const {
  Visit* const out = visits.extend(size());
  VisitSum total;
  for (std::uint32_t entry = 0; entry < size(); ++entry) {
    out[entry] = sums_[entry].at(vertices_.vertex(entry));
    total += sums_[entry];
  }
  return total;
}

}  // namespace graphbsp::ppr
