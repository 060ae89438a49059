#include "graphbsp/vertex/ghosts.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace graphbsp {
namespace {

/// Sets the bits of `words` in `into`, from bit `first` on.
void merge_bits(std::span<const std::uint64_t> words, std::uint64_t first, Bitset& into) {
  std::uint64_t* const out = into.words().data() + first / 64;
  const int shift = static_cast<int>(first % 64);
  for (std::size_t i = 0; i < words.size(); ++i) {
    out[i] |= words[i] << shift;
    const std::uint64_t spilled = words[i] >> 1 >> (63 - shift);
    if (spilled != 0) out[i + 1] |= spilled;
  }
}

/// How many of `places` are hit by so many edges at random.
double places_hit(double places, double edges) {
  return places * -std::expm1(-edges / std::max(1.0, places));
}

bool both_ways(const GraphShare& share, Direction direction) {
  return direction == Direction::kBoth && !share.graph.undirected;
}

}  // namespace

// Edges that leave their block of ids are taken to fall at random, but a hub's never meet.
std::uint64_t Ghosts::expected_count(const GraphShare& share, Direction direction) {
  const bool both = both_ways(share, direction);
  const double all = share.graph.vertices;
  const double at_hubs = std::min<double>(all, share.hub_in_edges + (both ? share.hub_edges : 0));
  const double edges = share.in_edges + (both ? share.edges : 0);
  const double far_edges = share.graph.far_per_mille / 1000.0 * std::max(0.0, edges - at_hubs);
  const double missed = (1 - at_hubs / std::max(1.0, all)) * (all - places_hit(all, far_edges));
  return (all - missed) * (1 - share.vertices / std::max(1.0, all));
}

Footprint Ghosts::footprint(const GraphShare& share, Direction direction) {
  if (share.ranks == 1) return {};
  const double edges = share.edges + (both_ways(share, direction) ? share.in_edges : 0);
  const double far_edges = share.graph.far_per_mille / 1000.0 * edges;
  const auto mirrors =
      static_cast<std::uint64_t>(places_hit(share.vertices * (share.ranks - 1.0), far_edges));
  return {(share.vertices + expected_count(share, direction) + mirrors) * sizeof(VertexNumber)};
}

Footprint Ghosts::values_footprint(const GraphShare& share, Direction direction,
                                   std::uint64_t value_bytes) {
  const std::uint64_t round =
      share.ranks == 1 ? 0 : std::max<std::uint64_t>(kRoundBytes, share.ranks * kMinMessageBytes);
  return {(share.vertices + expected_count(share, direction)) * value_bytes + round};
}

Ghosts::Ghosts(const Graph& graph, Buffer<std::uint32_t> numbers)
    : graph_(&graph), numbers_(std::move(numbers)), first_slot_{0} {
  Communicator& comm = graph.comm();
  std::vector<Parcel> parcels;
  const std::uint32_t* begin = numbers_.begin();
  for (int rank = 0; rank < comm.size(); ++rank) {
    const std::uint32_t* const end = std::lower_bound(begin, std::as_const(numbers_).end(),
                                                      graph.placement().numbers().end(rank));
    parcels.push_back({rank, std::as_bytes(std::span(begin, end))});
    first_slot_.push_back(first_slot_.back() +
                          (rank == comm.rank() ? graph.local_count() : end - begin));
    begin = end;
  }
  below_ = first_slot_[comm.rank()];

  exchange_into(comm, parcels, mirrors_);
  for (Vertex& mirror : mirrors_.records) mirror = graph.local(VertexNumber{raw(mirror)});
  for (int rank = 0; rank < comm.size(); ++rank) {
    most_mirrors_ = std::max(most_mirrors_, mirrors_.from(rank).size());
  }
  most_mirrors_ = comm.max(most_mirrors_);

  if (numbers_.empty()) return;
  numbers_.resize(slot_count());
  std::uint32_t* const owned = numbers_.data() + below_;
  std::copy_backward(owned, numbers_.end() - graph.local_count(), numbers_.end());
  std::iota(owned, owned + graph.local_count(), graph.first_number());
}

Bitset Ghosts::share(const Bitset& owned) const {
  Communicator& comm = graph_->comm();
  Bitset slots(slot_count());
  merge_bits(owned.words(), below_, slots);

  std::vector<Buffer<std::uint64_t>> packed(comm.size());
  std::vector<Parcel> parcels(comm.size());
  parallel_for(comm.size(), [&](std::size_t rank) {
    const std::span<const Vertex> mirrors = mirrors_.from(static_cast<int>(rank));
    packed[rank].reserve(Bitset::words_for(mirrors.size()));
    for (std::size_t first = 0; first < mirrors.size(); first += 64) {
      std::uint64_t word = 0;
      for (std::size_t i = std::min(mirrors.size(), first + 64); i-- > first;) {
        word = 2 * word + static_cast<std::uint64_t>(owned.test(raw(mirrors[i])));
      }
      packed[rank].push_back(word);
    }
    parcels[rank] = {static_cast<int>(rank), std::as_bytes(packed[rank].span())};
  });
  std::vector<std::uint64_t> next_slot(first_slot_.begin(), first_slot_.end());
  exchange<std::uint64_t>(comm, parcels, [&](int owner, std::span<const std::uint64_t> words) {
    merge_bits(words, next_slot[owner], slots);
    next_slot[owner] += 64 * words.size();
  });
  return slots;
}

}  // namespace graphbsp
