#include "jobs/betweenness/search.hpp"

#include <algorithm>
#include <atomic>

#include "graphbsp/core/vectors.hpp"
#include "graphbsp/vertex/listed_rows.hpp"
#include "jobs/betweenness/wide_number.hpp"

namespace graphbsp::betweenness {
namespace {

/// Once a level has this share of the edges, it is cheaper to try every vertex than to find those
/// that it reaches.
constexpr std::uint64_t kDenseShare = 6;
constexpr std::size_t kHitsAhead = 32;

/// The most paths whose reciprocal, and whose sum over any row, is still in range.
constexpr bool in_range(double paths) { return paths < 1e290; }
constexpr bool in_range(WideNumber paths) { return paths < WideNumber::limit(); }

std::uint32_t slots_above_first_owned(const Ghosts& ghosts) {
  return ghosts.slot_count() - ghosts.first_owned();
}

}  // namespace

template <class Number>
Footprint Search<Number>::footprint(const GraphShare& share, std::uint64_t sources) {
  // A vertex is listed once for each distance at which the sources have it. On roads that is in
  // every lane, but more edges or a hub make paths short, and with fewer a source reaches little.
  constexpr std::uint64_t kUsualDistances = 3;
  const bool like_roads = share.graph.has_low_degree() &&
                          8 * share.hub_edges < share.graph.vertices &&
                          2 * share.graph.edges > 3 * share.graph.vertices;
  const std::uint64_t lanes = std::min<std::uint64_t>(sources, kLanes);
  const std::uint64_t distances = like_roads ? lanes : std::min(lanes, kUsualDistances);
  const std::uint64_t list_bytes = share.vertices * (sizeof(Vertex) + sizeof(LaneSet));
  const Footprint levels{.fixed_bytes = distances * list_bytes,
                         .reserve_bytes = (lanes - distances) * list_bytes};
  const Footprint hits{.reserve_bytes = share.hub_edges * sizeof(Hit)};
  return Ghosts::values_footprint(share, Direction::kIn, sizeof(ByLane<Number>) + sizeof(LaneSet)) +
         VertexArray<LaneSet>::footprint(share) + VertexArray<double>::footprint(share) + levels +
         hits + Spread<FindNew>::footprint_from_frontier(share);
}

template <class Number>
Search<Number>::Search(const Graph& graph, const Side& in, const Side& out)
    : graph_(graph),
      in_(in),
      out_(out),
      first_owned_(std::max(in.ghosts.first_owned(), out.ghosts.first_owned())),
      numbers_(first_owned_ +
               std::max(slots_above_first_owned(in.ghosts), slots_above_first_owned(out.ghosts))),
      in_level_(numbers_.size(), 0),
      unseen_(graph),
      dependency_(graph),
      engine_(graph),
      find_new_{in_level_.data() + first_owned_, unseen_},
      frontier_(graph) {}

template <class Number>
void Search<Number>::start(std::span<const VertexNumber> sources) {
  const LaneSet in_use = kAllLanes >> (kLanes - sources.size());
  for_each_vertex(graph_, [&](Vertex vertex) {
    unseen_[vertex] = in_use;
    dependency_[vertex] = 0;
  });
  reached_.clear();
  for (std::size_t lane = 0; lane < sources.size(); ++lane) {
    if (!graph_.owns(sources[lane])) continue;
    const Vertex source = graph_.local(sources[lane]);
    if (unseen_[source] == in_use) reached_.push_back(source);
    unseen_[source] &= ~(1U << lane);
    numbers_[first_owned_ + raw(source)][lane] = Number(1);
  }
  sort_vertices(reached_);
  reached_lanes_.clear();
  for (const Vertex source : reached_) reached_lanes_.push_back(in_use & ~unseen_[source]);
  levels_.assign(1, 0);
  level_edges_ = 0;
  going_out_ = true;
}

template <class Number>
Outcome Search<Number>::step() {
  if (going_out_) return step_out();
  // The sources are the level that is left, and depend on nothing.
  if (levels_.size() == 1) return Outcome::kFinished;
  step_back();
  return Outcome::kUnfinished;
}

/// Lets `sum_level` see the last level, on this rank and on those that have ghosts of it.
template <class Number>
void Search<Number>::show_level(const Side& side) {
  struct Shown {
    ByLane<Number> numbers;
    LaneSet lanes;
  };
  const std::span<const Vertex> level = last_level();
  const LaneSet* const lanes = reached_lanes_.data() + levels_.back();
  std::uint32_t* const places = shown_.extend(level.size());
  for (std::size_t i = 0; i < level.size(); ++i) {
    places[i] = first_owned_ + raw(level[i]);
    in_level_[places[i]] = lanes[i];
  }
  const std::uint32_t origin = first_owned_ - side.ghosts.first_owned();
  const auto shown = [&](std::size_t i) {
    return Shown{numbers_[first_owned_ + raw(level[i])], lanes[i]};
  };
  side.mirrors.publish(level, shown, [&](std::uint32_t slot, const Shown& ghost) {
    numbers_[origin + slot] = ghost.numbers;
    in_level_[origin + slot] = ghost.lanes;
    shown_.push_back(origin + slot);
  });
}

template <class Number>
void Search<Number>::hide_level() {
  for (const std::uint32_t place : shown_) in_level_[place] = 0;
  shown_.clear();
}

/// Calls `finish(i, lanes, sums)` for each vertex, on many threads. In the lanes `lanes_of(i)`, the
/// sums are of its neighbours in the level that is shown; `lanes` are those that have any.
template <class Number>
void Search<Number>::sum_level(const Side& side, std::span<const Vertex> vertices, auto&& lanes_of,
                               auto&& finish) {
  const std::uint32_t origin = first_owned_ - side.ghosts.first_owned();
  const LaneSet* const in_level = in_level_.data() + origin;
  const ByLane<Number>* const numbers = numbers_.data() + origin;
  ListedRows rows(side.rows, vertices);
  // Most edges lead elsewhere. So they are sifted first, without a branch, and the reads of the
  // numbers can then be announced ahead.
  const auto sift = [&](std::size_t task, Hits& hits) {
    hits.edges.clear();
    hits.row_ends.clear();
    rows.run_task(task, [&](std::size_t i, const EdgeBlock& block) {
      const std::span<const std::uint32_t> neighbors = block.neighbors_of(raw(vertices[i]));
      const LaneSet wanted = lanes_of(i);
      Hit* out = hits.edges.extend(neighbors.size());
      std::uint32_t previous = UINT32_MAX;
      for (const std::uint32_t slot : neighbors) {
        const LaneSet lanes = in_level[slot] & wanted;
        *out = {slot, lanes};
        out += int{lanes != 0} & int{slot != std::exchange(previous, slot)};  // repeats count once
      }
      hits.edges.truncate(out);
      hits.row_ends.push_back(hits.edges.size());
    });
    std::fill_n(hits.edges.extend(kHitsAhead), kHitsAhead, Hit{});
  };
  const auto sum = [&](std::size_t i, const Hits& hits) {
    const Hit* hit = hits.edges.data();
    for (const std::uint32_t end : hits.row_ends) {
      ByLane<Number> sums{};
      LaneSet found = 0;
      for (const Hit* const stop = hits.edges.data() + end; hit < stop; ++hit) {
        prefetch(numbers + hit[kHitsAhead].slot);
        add_lanes(sums, numbers[hit->slot], hit->lanes);
        found |= hit->lanes;
      }
      finish(i++, found, sums);
    }
  };
  parallel_for(rows.task_count(), [&](std::size_t task) {
    sift(task, hits_.mine());
    with_wide_vectors([&] { sum(rows.begin(task), hits_.mine()); });
  });
}

/// The vertices that may be in the next level, in rising order.
template <class Number>
Buffer<Vertex> Search<Number>::find_candidates() {
  if (level_edges_ > graph_.facts().edges / kDenseShare) {
    return select_vertices(graph_, [&](Vertex vertex) { return unseen_[vertex] != 0; });
  }
  for (const Vertex vertex : last_level()) frontier_.add(vertex);
  spread_.from(frontier_);
  Buffer<Vertex> candidates;
  frontier_.take(candidates, Order::kRising);
  return candidates;
}

template <class Number>
Outcome Search<Number>::step_out() {
  show_level(in_);
  const Buffer<Vertex> candidates = find_candidates();
  Buffer<LaneSet> found(candidates.size());
  std::atomic<bool> overflow = false;
  const auto unseen = [&](std::size_t i) { return unseen_[candidates[i]]; };
  sum_level(in_, candidates, unseen,
            [&](std::size_t i, LaneSet lanes, const ByLane<Number>& paths) {
              found[i] = lanes;
              unseen_[candidates[i]] &= ~lanes;
              for_each_lane(lanes, [&](int lane) {
                numbers_[first_owned_ + raw(candidates[i])][lane] = paths[lane];
                if (!in_range(paths[lane])) overflow = true;
              });
            });
  hide_level();

  const std::size_t begin = reached_.size();
  std::uint64_t edges = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (found[i] == 0) continue;
    reached_.push_back(candidates[i]);
    reached_lanes_.push_back(found[i]);
    edges += graph_.out_degree(candidates[i]);
  }
  const auto [all_vertices, all_edges, overflows] =
      graph_.comm().vote({.sum = {reached_.size() - begin, edges, overflow ? 1U : 0U}}).sum;
  level_edges_ = all_edges;
  going_out_ = all_vertices > 0;
  if (going_out_) levels_.push_back(begin);
  return overflows > 0 ? Outcome::kOverflow : Outcome::kUnfinished;
}

/// Finishes the last level, whose further neighbours are shown, and shows it in their place.
template <class Number>
void Search<Number>::step_back() {
  const std::span<const Vertex> level = last_level();
  const auto lanes_of = [&](std::size_t i) { return reached_lanes_[levels_.back() + i]; };
  sum_level(out_, level, lanes_of, [&](std::size_t i, LaneSet, const ByLane<Number>& shares) {
    for_each_lane(lanes_of(i), [&](int lane) {
      Number& number = numbers_[first_owned_ + raw(level[i])][lane];
      dependency_[level[i]] += static_cast<double>(number * shares[lane]);
      number = Number(1) / number + shares[lane];
    });
  });
  hide_level();
  if (levels_.size() > 2) show_level(out_);
  reached_.resize(levels_.back());
  levels_.pop_back();
}

template class Search<double>;
template class Search<WideNumber>;

}  // namespace graphbsp::betweenness
