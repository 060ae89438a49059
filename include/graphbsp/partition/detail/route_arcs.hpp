// Sends arcs to the owners of their rows, where they become an Adjacency.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/graph/placement.hpp"
#include "graphbsp/partition/detail/adjacency_builder.hpp"

namespace graphbsp {

/// A task has about this many arcs at most.
inline constexpr std::size_t kTaskArcs = 16384;

/// Rounds grow with the ranks, so that messages stay long.
inline std::size_t tasks_in_round(int ranks) { return 16 * std::max(ranks / 2, thread_count()); }

/// Of route_arcs, for so many arcs of `arc_bytes` from this rank.
inline Footprint routing_footprint(int ranks, std::uint64_t arcs, std::uint64_t arc_bytes) {
  const auto bytes_of = [&](std::uint64_t tasks) {
    return std::min(arcs, tasks * kTaskArcs) * arc_bytes;
  };
  // Lists keep their room from round to round, and several threads' lists are joined to be sent.
  return {.temporary_bytes =
              bytes_of(2 * thread_count()) + (ranks > 1 ? 3 * bytes_of(thread_count()) : 0)};
}

/// Collective. `produce(task, Buffer<A>& arcs)` is called from many threads, once for each task
/// below `tasks`, and appends some thousands of arcs whose rows are internal numbers. They
/// arrive at `builder.add`, an AdjacencyBuilder's or one like it.
template <class A, class Builder, class Produce>
void route_arcs(Communicator& comm, const Placement& placement, std::size_t tasks, Builder& builder,
                Produce&& produce) {
  constexpr std::size_t kTaskBytes = 3 * kTaskArcs * sizeof(A);
  const memory::Grant room(comm.size() == 1 ? 0 : tasks_in_round(comm.size()) * kTaskBytes);
  const std::size_t round_tasks =
      comm.size() == 1 ? tasks : std::max<std::size_t>(thread_count(), room.bytes() / kTaskBytes);
  PerThread<Buffer<A>> produced;
  Outbox<A> outbox(comm);
  for (std::size_t done = 0;;) {
    const std::size_t count = std::min(round_tasks, tasks - done);
    parallel_for(count, [&](std::size_t i) {
      Buffer<A>& arcs = produced.mine();
      arcs.clear();
      produce(done + i, arcs);
      if (comm.size() == 1) return builder.add(arcs);
      const std::span<Buffer<A>> lists = outbox.lists();
      for (const A& arc : arcs) lists[placement.owner(VertexNumber{row_of(arc)})].push_back(arc);
    });
    done += count;
    const auto deal = [&](int, std::span<const A> arcs) {
      constexpr std::size_t kGrain = 16384;
      parallel_ranges(arcs.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        builder.add(arcs.subspan(begin, end - begin));
      });
    };
    if (exchange(comm, outbox, deal, {.sum = {tasks - done}}).sum[0] == 0) return;
  }
}

}  // namespace graphbsp
