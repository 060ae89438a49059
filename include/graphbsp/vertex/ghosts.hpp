// The vertices of other ranks whose values this rank reads, and the plan for keeping them fresh.
//
// Slots are ordered [ghosts below][owned][ghosts above], which is the order of internal numbers. A
// row of slots therefore has the same order at any rank count. Values travel without ids, in an
// order that both sides know.
//
// Where a rank's edges reach nearly every vertex anyway, all others' vertices are its ghosts. Slots
// are then internal numbers, so rows of numbers serve as they are, and there is no plan to build.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

/// A vertex's neighbours: those with an edge to it, those at either end of its edges, or its
/// targets. On an undirected graph the three are the same.
enum class Direction { kIn, kBoth, kOut };

class Ghosts {
 public:
  /// Collective. `numbers` are this rank's ghosts, in rising order.
  Ghosts(const Graph& graph, Buffer<std::uint32_t> numbers);
  /// With a slot for every vertex of the graph.
  explicit Ghosts(const Graph& graph);

  /// Whether every vertex has a slot on every rank, as it has on a lone one.
  static bool covers_graph(const GraphFacts& facts, int ranks);
  bool covers_graph() const { return covers_graph_; }

  /// How many a rank has.
  static std::uint64_t expected_count(const GraphShare& share, Direction direction);
  static Footprint footprint(const GraphShare& share, Direction direction);
  /// Of a value for each slot, and of `share`.
  static Footprint values_footprint(const GraphShare& share, Direction direction,
                                    std::uint64_t value_bytes);

  std::uint32_t slot_count() const { return first_slot_.back(); }
  std::uint32_t first_owned() const { return below_; }
  std::uint32_t slot(Vertex vertex) const { return below_ + raw(vertex); }
  VertexNumber number(std::uint32_t slot) const {
    return VertexNumber{covers_graph_ ? slot : numbers_[slot]};
  }

  /// Collective. Owners call `value_of(vertex)`, on many threads; this rank gets
  /// `receive(first_slot, values)` for runs of its ghosts.
  template <class T, class ValueOf, class Receive>
  void fetch(ValueOf&& value_of, Receive&& receive) const;

  /// Collective. The same for a few `owned` vertices, whose values then travel with their places.
  /// This rank gets `receive(slot, value)`.
  template <class T, class ValueOf, class Receive>
  void fetch_some(const Bitset& owned, ValueOf&& value_of, Receive&& receive) const;

  /// Collective. Sets `values[slot]` to `value_of(vertex)` for every slot.
  template <class T, class ValueOf>
  void share(Buffer<T>& values, ValueOf&& value_of) const {
    values.resize(slot_count());
    T* const owned = values.data() + below_;
    for_each_vertex(*graph_, [&](Vertex vertex) { owned[raw(vertex)] = value_of(vertex); });
    update(values.data());
  }

  /// Collective. Gives the ghosts among `values`, which are by slot, their owners' values.
  template <class T>
  void update(T* values) const {
    const auto receive = [=](std::uint32_t first, std::span<const T> run) {
      std::copy(run.begin(), run.end(), values + first);
    };
    const std::span<const T> owned(values + below_, graph_->local_count());
    if (!covers_graph_) return fetch<T>([=](Vertex vertex) { return owned[raw(vertex)]; }, receive);
    std::vector<std::uint32_t> next_slot = first_slot_;
    deliver<T>(to_all_others(std::as_bytes(owned)), next_slot, receive);
  }

  /// Collective. The same for a bit a vertex.
  Bitset share(const Bitset& owned) const;

 private:
  /// Packed values stay in the cache, unless that would make for short messages.
  static constexpr std::size_t kRoundBytes = kMiB;
  static constexpr std::size_t kMinMessageBytes = 32 * kKiB;

  std::vector<Parcel> to_all_others(std::span<const std::byte> bytes) const;

  template <class T>
  void deliver(std::span<const Parcel> parcels, std::vector<std::uint32_t>& next_slot,
               auto&& receive) const {
    exchange<T>(graph_->comm(), parcels, [&](int owner, std::span<const T> run) {
      receive(next_slot[owner], run);
      next_slot[owner] += run.size();
    });
  }

  const Graph* graph_;
  bool covers_graph_ = false;
  Buffer<std::uint32_t> numbers_;          // by slot; empty if it covers the graph
  std::vector<std::uint32_t> first_slot_;  // by owner, and the count last
  std::uint32_t below_;
  Inbox<Vertex> mirrors_;         // by rank: the vertices of this one that are its ghosts
  std::size_t most_mirrors_ = 0;  // between any two ranks
};

template <class T, class ValueOf, class Receive>
void Ghosts::fetch(ValueOf&& value_of, Receive&& receive) const {
  Communicator& comm = graph_->comm();
  const std::size_t message_bytes = std::max(kRoundBytes / comm.size(), kMinMessageBytes);
  const std::size_t step = std::min(most_mirrors_, message_bytes / sizeof(T) + 1);
  Buffer<T> packed(step * (covers_graph_ ? 1 : comm.size()));
  std::vector<Parcel> parcels(comm.size());
  const auto pack_all = [&](std::size_t done) {
    const std::size_t first = std::min<std::size_t>(done, graph_->local_count());
    packed.resize(std::min(step, graph_->local_count() - first));
    parallel_ranges(packed.size(), kVertexGrain, [&](std::size_t i, std::size_t end) {
      for (; i < end; ++i) packed[i] = value_of(static_cast<Vertex>(first + i));
    });
    parcels = to_all_others(std::as_bytes(packed.span()));
  };
  const auto pack_mirrors = [&](std::size_t done) {
    parallel_for(comm.size(), [&](std::size_t rank) {
      const std::span<const Vertex> all = mirrors_.from(static_cast<int>(rank));
      const std::size_t first = std::min(done, all.size());
      const std::span<T> out =
          packed.span().subspan(rank * step, std::min(step, all.size() - first));
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = value_of(all[first + i]);
      parcels[rank] = {static_cast<int>(rank), std::as_bytes(out)};
    });
  };
  std::vector<std::uint32_t> next_slot = first_slot_;
  for (std::size_t done = 0; done < most_mirrors_; done += step) {
    covers_graph_ ? pack_all(done) : pack_mirrors(done);
    deliver<T>(parcels, next_slot, receive);
  }
}

template <class T, class ValueOf, class Receive>
void Ghosts::fetch_some(const Bitset& owned, ValueOf&& value_of, Receive&& receive) const {
  // Bytes, as a T of many lanes would be padded to twice its size.
  struct Update {
    std::array<std::byte, sizeof(T)> value;
    std::uint32_t place;  // among the receiver's ghosts from this rank
  };
  Communicator& comm = graph_->comm();
  const std::size_t most = std::max(kRoundBytes / comm.size(), kMinMessageBytes) / sizeof(Update);
  Outbox<Update> outbox(comm);
  std::vector<std::uint32_t> next(comm.size());  // by rank
  for (bool more = comm.size() > 1; more;) {
    more = false;
    for (int rank = 0; rank < comm.size(); ++rank) {
      if (rank == comm.rank()) continue;
      const auto mirrors = covers_graph_ ? std::span<const Vertex>() : mirrors_.from(rank);
      const std::size_t count = covers_graph_ ? graph_->local_count() : mirrors.size();
      Buffer<Update>& updates = outbox.to(rank);
      for (std::uint32_t& place = next[rank]; place < count && updates.size() <= most; ++place) {
        const Vertex vertex = covers_graph_ ? Vertex{place} : mirrors[place];
        if (!owned.test(raw(vertex))) continue;
        updates.push_back({std::bit_cast<decltype(Update::value)>(T(value_of(vertex))), place});
      }
      more |= next[rank] < count;
    }
    const auto take_in = [&](int owner, std::span<const Update> updates) {
      for (const Update& update : updates) {
        receive(first_slot_[owner] + update.place, std::bit_cast<T>(update.value));
      }
    };
    more = exchange(comm, outbox, take_in, {.sum = {more ? 1U : 0U}}).sum[0] > 0;
  }
}

}  // namespace graphbsp
