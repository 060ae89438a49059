// Keeps copies on other ranks fresh where few vertices change at a time. A change costs a record
// for each copy, whereas Ghosts::share sends every value.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "graphbsp/vertex/ghosts.hpp"

namespace graphbsp {

class Mirrors {
 public:
  static Footprint footprint(const GraphShare& share);

  /// Collective. Starts with a copy in the slot of each ghost.
  Mirrors(const Graph& graph, const Ghosts& ghosts);

  /// Notes a copy of an owned vertex on a rank that had none.
  void add(Vertex vertex, int rank, std::uint32_t slot);

  /// Collective. Every rank with a copy of one of these vertices gets
  /// `receive(slot, value_of(i))`, where i is the vertex's place in the list.
  template <class ValueOf, class Receive>
  void publish(std::span<const Vertex> vertices, ValueOf&& value_of, Receive&& receive) const {
    struct Update {
      std::invoke_result_t<ValueOf, std::size_t> value;
      std::uint32_t slot;
    };
    Communicator& comm = graph_.comm();
    if (comm.size() == 1) return;
    Outbox<Update> outbox(comm);
    const std::span<Buffer<Update>> lists = outbox.lists();
    const auto take_in = [&](int, std::span<const Update> updates) {
      for (const Update& update : updates) receive(update.slot, update.value);
    };
    for (std::size_t i = 0, left = 1; left > 0;) {
      for (std::size_t bytes = 0; i < vertices.size() && bytes < kRoundBytes; ++i) {
        if (on_all_ranks_) {
          const Update update{value_of(i), raw(graph_.number(vertices[i]))};
          for (int rank = 0; rank < comm.size(); ++rank) {
            if (rank != comm.rank()) lists[rank].push_back(update);
          }
          bytes += (comm.size() - 1) * sizeof(Update);
          continue;
        }
        for (std::uint32_t at = first_[vertices[i]]; at != kEnd; at = copies_[at].next) {
          lists[copies_[at].rank].push_back({value_of(i), copies_[at].slot});
          bytes += sizeof(Update);
        }
      }
      left = exchange(comm, outbox, take_in, {.sum = {vertices.size() - i}}).sum[0];
    }
  }

 private:
  static constexpr std::size_t kRoundBytes = kMiB;
  static constexpr std::uint32_t kEnd = UINT32_MAX;

  /// A vertex's copies form a linked list.
  struct Copy {
    int rank;
    std::uint32_t slot;
    std::uint32_t next;
  };

  const Graph& graph_;
  bool on_all_ranks_;  // every vertex has a copy on every rank, so no lists are kept
  VertexArray<std::uint32_t> first_;
  Buffer<Copy> copies_;
};

}  // namespace graphbsp
