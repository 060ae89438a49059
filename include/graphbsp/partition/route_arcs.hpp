// Sends arcs to the owners of their rows, where they become an Adjacency.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/graph/placement.hpp"
#include "graphbsp/partition/adjacency_builder.hpp"

namespace graphbsp {

/// Collective. `produce(task, Buffer<A>& arcs)` is called from many threads, once for each task
/// below `tasks`, and appends some thousands of arcs whose rows are internal numbers. They
/// arrive at `builder.add`, an AdjacencyBuilder's or one like it.
template <class A, class Builder, class Produce>
void route_arcs(Communicator& comm, const Placement& placement, std::size_t tasks, Builder& builder,
                Produce&& produce) {
  // Rounds grow with the ranks, so that messages stay long.
  const std::size_t affordable = memory::budget() / (16 * kMiB) + 1;
  const std::size_t round_tasks =
      comm.size() == 1
          ? tasks
          : std::min<std::size_t>(affordable, 16 * std::max(comm.size() / 2, thread_count()));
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
