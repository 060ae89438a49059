// The vertices of other ranks whose values this rank reads, and the plan for keeping them fresh.
//
// Slots are ordered [ghosts below][owned][ghosts above], which is the order of internal numbers. A
// row of slots therefore has the same order at any rank count. Values travel without ids, in an
// order that both sides know.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

/// Whose neighbours: those with an edge to a vertex, or those at either end of its edges. On an
/// undirected graph the two are the same.
enum class Direction { kIn, kBoth };

class Ghosts {
 public:
  /// Collective. `numbers` are this rank's ghosts, in rising order.
  Ghosts(const Graph& graph, Buffer<std::uint32_t> numbers);

  /// How many a rank has for its in-edges, or for its edges either way.
  static std::uint64_t expected_count(const GraphShare& share, Direction direction);
  static Footprint footprint(const GraphShare& share, Direction direction);
  /// Of a value for each slot, and of `share`.
  static Footprint values_footprint(const GraphShare& share, Direction direction,
                                    std::uint64_t value_bytes);

  std::uint32_t slot_count() const { return first_slot_.back(); }
  std::uint32_t first_owned() const { return below_; }
  std::uint32_t slot(Vertex vertex) const { return below_ + raw(vertex); }
  VertexNumber number(std::uint32_t slot) const {
    return numbers_.empty() ? graph_->number(Vertex{slot}) : VertexNumber{numbers_[slot]};
  }

  /// Collective. Owners call `value_of(vertex)`, on many threads; this rank gets
  /// `receive(first_slot, values)` for runs of its ghosts.
  template <class T, class ValueOf, class Receive>
  void fetch(ValueOf&& value_of, Receive&& receive) const;

  /// Collective. Sets `values[slot]` to `value_of(vertex)` for every slot.
  template <class T, class ValueOf>
  void share(Buffer<T>& values, ValueOf&& value_of) const {
    values.resize(slot_count());
    T* const owned = values.data() + below_;
    for_each_vertex(*graph_, [&](Vertex vertex) { owned[raw(vertex)] = value_of(vertex); });
    fetch<T>([owned](Vertex vertex) { return owned[raw(vertex)]; },
             [&](std::uint32_t first, std::span<const T> run) {
               std::copy(run.begin(), run.end(), values.data() + first);
             });
  }

  /// Collective. The same for a bit a vertex.
  Bitset share(const Bitset& owned) const;

 private:
  /// Packed values stay in the cache, unless that would make for short messages.
  static constexpr std::size_t kRoundBytes = kMiB;
  static constexpr std::size_t kMinMessageBytes = 32 * kKiB;

  const Graph* graph_;
  Buffer<std::uint32_t> numbers_;          // by slot; empty where there are no ghosts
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
  Buffer<T> packed(step * comm.size());
  std::vector<Parcel> parcels(comm.size());
  std::vector<std::uint32_t> next_slot = first_slot_;
  for (std::size_t done = 0; done < most_mirrors_; done += step) {
    parallel_for(comm.size(), [&](std::size_t rank) {
      const std::span<const Vertex> all = mirrors_.from(static_cast<int>(rank));
      const std::size_t first = std::min(done, all.size());
      const std::span<T> out =
          packed.span().subspan(rank * step, std::min(step, all.size() - first));
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = value_of(all[first + i]);
      parcels[rank] = {static_cast<int>(rank), std::as_bytes(out)};
    });
    exchange<T>(comm, parcels, [&](int owner, std::span<const T> run) {
      receive(next_slot[owner], run);
      next_slot[owner] += run.size();
    });
  }
}

}  // namespace graphbsp
