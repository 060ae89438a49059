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

/// The size that counts in a direction, of a rank's sizes for its in-edges and for its out-edges.
double towards(Direction direction, const GraphFacts& facts, std::uint64_t in, std::uint64_t out) {
  if (direction == Direction::kBoth && !facts.undirected) return in + out;
  return direction == Direction::kOut ? out : in;
}

}  // namespace

bool Ghosts::covers_graph(const GraphFacts& facts, int ranks) {
  // So many edges of a rank for each vertex, falling at random, would miss one vertex in twenty.
  constexpr double kEdgesPerVertex = 3;
  const double far_edges = facts.far_per_mille / 1000.0 * facts.edges;
  return ranks == 1 || far_edges / ranks >= kEdgesPerVertex * facts.vertices;
}

// Edges that leave their block of ids are assumed to have random ends, except that a hub's
// neighbours are all distinct.
std::uint64_t Ghosts::expected_count(const GraphShare& share, Direction direction) {
  if (covers_graph(share.graph, share.ranks)) return share.graph.vertices - share.vertices;
  const double all = share.graph.vertices;
  const double at_hubs =
      std::min(all, towards(direction, share.graph, share.hub_in_edges, share.hub_edges));
  const double edges = towards(direction, share.graph, share.in_edges, share.edges);
  const double far_edges = share.graph.far_per_mille / 1000.0 * std::max(0.0, edges - at_hubs);
  const double missed = (1 - at_hubs / std::max(1.0, all)) * (all - places_hit(all, far_edges));
  return (all - missed) * (1 - share.vertices / std::max(1.0, all));
}

Footprint Ghosts::footprint(const GraphShare& share, Direction direction) {
  if (covers_graph(share.graph, share.ranks)) return {};
  // A vertex is another rank's ghost by an edge in the opposite direction.
  const double edges = towards(direction, share.graph, share.edges, share.in_edges);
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

  numbers_.resize(slot_count());
  std::uint32_t* const owned = numbers_.data() + below_;
  std::copy_backward(owned, numbers_.end() - graph.local_count(), numbers_.end());
  std::iota(owned, owned + graph.local_count(), graph.first_number());
}

Ghosts::Ghosts(const Graph& graph)
    : graph_(&graph), covers_graph_(true), first_slot_{0}, below_(graph.first_number()) {
  const RangeIndex& numbers = graph.placement().numbers();
  for (std::size_t rank = 0; rank < numbers.size(); ++rank) {
    first_slot_.push_back(numbers.end(rank));
    if (numbers.size() == 1) return;
    most_mirrors_ = std::max<std::size_t>(most_mirrors_, numbers.end(rank) - numbers.begin(rank));
  }
}

std::vector<Parcel> Ghosts::to_all_others(std::span<const std::byte> bytes) const {
  std::vector<Parcel> parcels;
  for (int rank = 0; rank < graph_->comm().size(); ++rank) {
    if (rank != graph_->comm().rank()) parcels.push_back({rank, bytes});
  }
  return parcels;
}

Bitset Ghosts::share(const Bitset& owned) const {
  Communicator& comm = graph_->comm();
  Bitset slots(slot_count());
  merge_bits(owned.words(), below_, slots);

  std::vector<Buffer<std::uint64_t>> packed(comm.size());
  std::vector<Parcel> parcels(comm.size());
  const auto pack_mirrors = [&](std::size_t rank) {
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
  };
  if (covers_graph_) {
    parcels = to_all_others(std::as_bytes(owned.words()));
  } else {
    parallel_for(comm.size(), pack_mirrors);
  }
  std::vector<std::uint64_t> next_slot(first_slot_.begin(), first_slot_.end());
  exchange<std::uint64_t>(comm, parcels, [&](int owner, std::span<const std::uint64_t> words) {
    merge_bits(words, next_slot[owner], slots);
    next_slot[owner] += 64 * words.size();
  });
  return slots;
}

}  // namespace graphbsp
