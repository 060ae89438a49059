#include "jobs/leiden/moves.hpp"

#include <array>
#include <atomic>
#include <functional>

#include "graphbsp/vertex/aggregate.hpp"
#include "graphbsp/vertex/listed_rows.hpp"
#include "jobs/leiden/weight_table.hpp"

namespace graphbsp::leiden {
namespace {

/// More rounds mean fewer neighbours that choose at once, and more exchanges.
constexpr std::uint32_t kRounds = 16;
/// Each sweep of the refinement leaves about one vertex in kRounds waiting.
constexpr int kRefiningSweeps = 4;
constexpr std::uint32_t kStay = UINT32_MAX;

std::uint32_t round_of(VertexNumber vertex, std::uint64_t key) {
  return below(mix(key + raw(vertex)), kRounds);
}

/// Has the active vertices choose, on many threads, and moves them. For a batch of vertices,
/// `prepare(batch, vertices)` finds the groups, and `choose(space, row, vertex, round)` then
/// returns the one that a vertex moves to, or kStay. A vertex takes part only if it `may_move` when
/// its round comes.
template <class MayMove, class Prepare, class Choose>
void sweep(const Level& level, std::uint64_t key, const VertexArray<bool>& active,
           Partition& partition, MayMove&& may_move, Prepare&& prepare, Choose&& choose) {
  const Graph& graph = level.graph();
  std::array<Buffer<Vertex>, kRounds> rounds;
  for (const Vertex vertex : select_vertices(graph, [&](Vertex v) { return active[v]; })) {
    rounds[round_of(graph.number(vertex), key)].push_back(vertex);
  }
  std::array<std::uint64_t, kRounds> on_all_ranks;
  std::ranges::transform(rounds, on_all_ranks.begin(), &Buffer<Vertex>::size);
  graph.comm().sum_each(on_all_ranks);

  Buffer<Move> moves;
  PerThread<Workspace> spaces;
  for (std::uint32_t round = 0; round < kRounds; ++round) {
    if (on_all_ranks[round] == 0) continue;
    Buffer<Vertex>& vertices = rounds[round];
    vertices.truncate(std::remove_if(vertices.begin(), vertices.end(), std::not_fn(may_move)));
    moves.resize(vertices.size());
    ListedRows rows(level.rows(), vertices);
    parallel_for(rows.task_count(), [&](std::size_t task) {
      Workspace& space = spaces.mine();
      space.batch.clear();
      rows.run_task(task, [&](std::size_t i, const EdgeBlock& block) {
        space.batch.add_row(level, block, vertices[i]);
      });
      const std::size_t first = rows.begin(task);
      prepare(space.batch, &vertices[first]);
      for (std::size_t row = 0; row < space.batch.row_count(); ++row) {
        moves[first + row] = {vertices[first + row],
                              choose(space, row, vertices[first + row], round)};
      }
    });
    moves.truncate(
        std::remove_if(moves.begin(), moves.end(), [](Move m) { return m.to == kStay; }));
    partition.apply(moves);
  }
}

/// The null model's term in the modularity. A vertex's gain from a group is the weight of its edges
/// to the other members, minus this price times their volume.
double price_of_volume(const Level& level, Vertex vertex, double resolution) {
  return resolution * level.volume(vertex) / level.total_volume();
}

/// Brings the ghosts' marks to their owners, where the latest counts.
void collect_marks(const Level& level, Buffer<std::uint8_t>& marks) {
  struct Mark {
    VertexNumber vertex;
    std::uint32_t round;
  };
  const Graph& graph = level.graph();
  Outbox<Mark> outbox(graph.comm());
  const std::span<Buffer<Mark>> lists = outbox.lists();
  const auto send = [&](std::uint32_t slot, std::uint32_t end) {
    for (; slot < end; ++slot) {
      const VertexNumber ghost = level.ghosts().number(slot);
      if (marks[slot] > 0) lists[graph.placement().owner(ghost)].push_back({ghost, marks[slot]});
    }
  };
  send(0, level.ghosts().first_owned());
  send(level.ghosts().first_owned() + graph.local_count(), marks.size());
  exchange(graph.comm(), outbox, [&](int, std::span<const Mark> arrived) {
    for (const auto [vertex, round] : arrived) {
      std::uint8_t& mark = marks[level.ghosts().slot(graph.local(vertex))];
      mark = std::max<std::uint8_t>(mark, round);
    }
  });
}

}  // namespace

double move_vertices(const Level& level, double resolution, std::uint64_t key,
                     Partition& communities, VertexArray<bool>& active) {
  // By slot: the last round, counted from 1, in which a neighbour moved to another community.
  Buffer<std::uint8_t> marks(level.ghosts().slot_count(), 0);
  Aggregate<Sum<double>> gains;
  const auto prepare = [&](EdgeBatch& batch, const Vertex*) {
    batch.look_up(communities.groups());
  };
  const auto choose = [&](Workspace& space, std::size_t row, Vertex vertex, std::uint32_t round) {
    const Units* const volumes = communities.volumes();
    const std::uint32_t self = level.ghosts().slot(vertex);
    const std::uint32_t own = communities.groups()[self];
    const double price = price_of_volume(level, vertex, resolution);
    space.table.sum(space.batch, row, row + 1,
                    [=](std::uint32_t group) { prefetch(volumes + group); });

    const double own_gain =
        space.table.units_to(own) - price * (volumes[own] - level.volume(vertex));
    // Leaving to be alone gains 0, and is possible if the group that the vertex names is empty.
    const bool leaves = own_gain < 0 && volumes[self] == 0;
    std::uint32_t best = leaves ? self : kStay;
    double best_gain = leaves ? 0 : own_gain;
    // The own community cannot win here, as its volume includes the vertex.
    space.table.drain([&](std::uint32_t group, Units units) {
      const double gain = units - price * volumes[group];
      best = gain > best_gain ? group : best;
      best_gain = std::max(gain, best_gain);
    });
    if (best == kStay) return best;

    gains.add(best_gain - own_gain);
    const EdgeBatch& batch = space.batch;
    for (std::size_t edge = batch.begin(row), end = batch.begin(row + 1); edge < end; ++edge) {
      if (batch.groups()[edge] == best) continue;
      std::atomic_ref(marks[batch.slots()[edge]]).store(round + 1, std::memory_order_relaxed);
    }
    return best;
  };
  sweep(level, key, active, communities, [](Vertex) { return true; }, prepare, choose);

  const Graph& graph = level.graph();
  collect_marks(level, marks);
  for_each_vertex(graph, [&](Vertex vertex) {
    const std::uint32_t seen = active[vertex] ? round_of(graph.number(vertex), key) : 0;
    active[vertex] = marks[level.ghosts().slot(vertex)] > seen;
  });
  return 2 * gains.take(graph.comm()) / level.total_volume();
}

// Only a vertex that is still alone moves, and only along an edge, so every part stays connected.
VertexArray<VertexNumber> refine(const Level& level, double resolution, std::uint64_t key,
                                 const Partition& communities) {
  Partition parts(level);
  VertexArray<bool> waiting(level.graph(), true);
  const auto is_alone = [&](Vertex vertex) {
    return waiting[vertex] = parts.volumes()[level.ghosts().slot(vertex)] == level.volume(vertex);
  };
  const auto prepare = [&](EdgeBatch& batch, const Vertex* vertices) {
    batch.look_up(communities.groups());
    batch.keep_only(
        [&](auto row) { return communities.groups()[level.ghosts().slot(vertices[row])]; });
    batch.look_up(parts.groups());
  };
  const auto choose = [&](Workspace& space, std::size_t row, Vertex vertex, std::uint32_t round) {
    const Units* const volumes = parts.volumes();
    const double price = price_of_volume(level, vertex, resolution);
    space.table.sum(space.batch, row, row + 1,
                    [=](std::uint32_t part) { prefetch(volumes + part); });
    std::uint32_t best = kStay;
    Units best_gain = 0;
    space.table.drain([&](std::uint32_t part, Units units) {
      // Gains are rounded up to whole units. Were the smallest part to win among those that are
      // equally linked, parts would be little more than pairs, and levels would shrink slowly.
      const Units gain = units - static_cast<Units>(std::min(price * volumes[part], 0x1p60));
      best = gain > best_gain ? part : best;
      best_gain = std::max(gain, best_gain);
    });
    // The vertex that names the best part may be about to leave it, if it is in this round too.
    waiting[vertex] = best != kStay && round_of(parts.name(best), key) == round;
    return waiting[vertex] ? kStay : best;
  };
  for (int i = 0; i < kRefiningSweeps; ++i) {
    key = random_bits(key);
    sweep(level, key, waiting, parts, is_alone, prepare, choose);
  }
  return parts.names();
}

}  // namespace graphbsp::leiden
