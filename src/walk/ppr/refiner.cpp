#include "src/walk/ppr/refiner.hpp"

#include <algorithm>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/partition/adjacency_builder.hpp"
#include "src/vertex/edge_tasks.hpp"
#include "src/walk/ppr/estimator.hpp"

namespace graphbsp::ppr {
namespace {

constexpr std::uint32_t kAbsent = UINT32_MAX;
constexpr std::size_t kRowsAhead = 16;
/// A candidate is refined while its in-degree times its visits is at most this many times the
/// walks.
constexpr double kWorkPerWalk = 256;
/// Bits for each visited vertex in the filter that most in-edges stop at.
constexpr std::size_t kFilterBits = 16;
constexpr std::size_t kListsAhead = 2;
constexpr std::uint32_t kPrefetchedEdges = 256;

}  // namespace

Refiner::Refiner(Context& context)
    : context_(context), work_bar_(kWorkPerWalk * start_mass(context.options)) {
  const PhaseScope preparing(Phase::kPrepare);
  const Graph& graph = context.graph;
  const bool alone = graph.comm().size() == 1;
  if (!alone && graph.out_edges().edge_count() < graph.facts().vertices) {
    targets_.emplace();
    graph.out_edges().for_each_block([&](const EdgeBlock& block) {
      for (std::uint32_t edge = 0; edge < block.edge_count(); ++edge) {
        targets_->insert(block.neighbors[edge]);
      }
    });
  }
  if (alone && graph.facts().undirected) {
    index_ = &graph.out_edges();
  } else {
    own_index_ = graph.facts().weighted() ? index_by_target<WeightedArc>() : index_by_target<Arc>();
  }
  count_in_degrees();
}

template <class A>
Adjacency Refiner::index_by_target() {
  const Graph& graph = context_.graph;
  const Adjacency& edges = graph.out_edges();
  AdjacencyBuilder<A> builder({.rows = static_cast<std::uint32_t>(
                                   targets_ ? targets_->number_members() : graph.facts().vertices),
                               .expected_edges = edges.edge_count(),
                               .weights = graph.facts().weights,
                               .residence = edges.residence()});
  EdgeTasks tasks(graph);
  PerThread<Buffer<A>> produced;
  parallel_for(tasks.size(), [&](std::size_t task) {
    Buffer<A>& arcs = produced.mine();
    arcs.resize(tasks.edge_count(task));
    A* out = arcs.data();
    tasks.for_each_edge(task, [&](std::uint32_t source, std::uint32_t target, Weight weight) {
      *out++ = make_arc<A>(targets_ ? targets_->number_of(target) : target, source, weight);
    });
    builder.add(arcs);
  });
  return builder.finish();
}

void Refiner::count_in_degrees() {
  const Graph& graph = context_.graph;
  in_degrees_.assign(graph.local_count(), 0);
  const auto add = [&](Word counted) {
    std::uint32_t& degree = in_degrees_[vertex_of(counted) - graph.first_number()];
    degree = std::min<std::uint64_t>(std::uint64_t{degree} + low_of(counted), UINT32_MAX);
  };
  Outbox<Word> outbox(graph.comm());
  const auto report = [&](std::uint32_t target, std::uint32_t row) {
    const Word counted = make_word(target, index_->degree(row));
    if (graph.owns(VertexNumber{target})) {
      add(counted);
    } else if (low_of(counted) > 0) {
      outbox.to(graph.placement().owner(VertexNumber{target})).push_back(counted);
    }
  };
  if (targets_) {
    targets_->for_each_word([&](const SparseBitset::Word& word) {
      std::uint32_t row = word.base;
      targets_->for_each_member(word, [&](std::uint64_t target) { report(target, row++); });
    });
  } else {
    for (std::uint32_t row = 0; row < index_->row_count(); ++row) report(row, row);
  }
  exchange(graph.comm(), outbox, [&](int, std::span<const Word> counts) {
    std::for_each(counts.begin(), counts.end(), add);
  });
}

void Refiner::load_visits(VisitLog& visits, Workspace& shared, Space& space) const {
  Tally& tally = shared.tally;
  tally.reset(visits.size());
  space.filter.assign(std::bit_ceil(visits.size() * kFilterBits / 64), 0);
  visits.drain(shared.parked, [&](std::span<const Word> words) { tally.add(words); });

  const EdgeSampler& sampler = context_.sampler;
  const bool weighted = sampler.weighted();
  const std::uint32_t first = context_.graph.first_number();
  const double onward = 1 - context_.options.restart;
  const std::uint32_t size = tally.size();
  const std::size_t filter_mask = space.filter.size() - 1;
  space.flows.resize(size + 1);
  space.out_weights.resize(weighted ? size + 1 : 0);
  for (std::uint32_t entry = 0; entry < size; ++entry) {
    sampler.prefetch_out_weight(tally.vertex(std::min<std::size_t>(entry + kRowsAhead, size - 1)) -
                                first);
    const std::uint32_t vertex = tally.vertex(entry);
    space.filter[vertex / 64 & filter_mask] |= std::uint64_t{1} << vertex % 64;
    const double out_weight = sampler.out_weight(vertex - first);
    const double flow = tally.mass(entry) * onward;
    if (weighted) {
      space.flows[entry] = flow;
      space.out_weights[entry] = out_weight > 0 ? out_weight : 1;
    } else {
      space.flows[entry] = flow / out_weight;  // a dead end's is never read
    }
  }
  space.flows[size] = 0;
  if (weighted) space.out_weights[size] = std::numeric_limits<double>::max();
}

template <bool kWeighted>
Mass Refiner::inflow(const EdgeBlock& block, std::uint32_t row, const Tally& tally,
                     Space& space) const {
  const std::span<const std::uint32_t> sources = block.neighbors_of(row);
  space.hits.resize(sources.size());
  space.hit_edges.resize(kWeighted ? sources.size() : 0);
  std::uint32_t* const hits = space.hits.data();
  std::uint32_t* const hit_edges = space.hit_edges.data();
  const std::uint64_t* const filter = space.filter.data();
  const std::size_t filter_mask = space.filter.size() - 1;
  std::size_t count = 0;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const std::uint32_t source = sources[i];
    hits[count] = source;
    if constexpr (kWeighted) hit_edges[count] = i;
    count += filter[source / 64 & filter_mask] >> source % 64 & 1;
  }

  space.entries.resize(count);
  tally.find({hits, count}, space.entries.data());
  Mass sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t entry = space.entries[i];
    double flow = space.flows[entry];
    if constexpr (kWeighted) {
      flow *= block.weight(block.begin(row) + hit_edges[i]) / space.out_weights[entry];
    }
    sum += static_cast<Mass>(flow);
  }
  return sum;
}

void Refiner::sum_inflows(VisitLog& visits, std::span<const std::uint32_t> candidates,
                          Mass* inflows) {
  std::fill_n(inflows, candidates.size(), 0);
  if (visits.size() == 0) return;
  Workspace& shared = context_.workspaces.mine();
  Space& space = spaces_.mine();
  space.rows.clear();
  for (const std::uint32_t vertex : candidates) {
    std::uint32_t row = vertex;
    if (targets_) row = targets_->contains(vertex) ? targets_->number_of(vertex) : kAbsent;
    if (row != kAbsent) __builtin_prefetch(index_->arrays().offsets.data() + row, 0, 2);
    space.rows.push_back(row);
  }
  load_visits(visits, shared, space);

  const bool at_hand = index_->residence() == Residence::kMemory && index_->blocks().size() == 1;
  const EdgeBlock all = at_hand ? index_->block(0, shared.edges.edges) : EdgeBlock{};
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (at_hand && i + kListsAhead < candidates.size() && space.rows[i + kListsAhead] != kAbsent) {
      const auto list = all.neighbors_of(space.rows[i + kListsAhead]);
      const std::size_t edges = std::min<std::size_t>(list.size(), kPrefetchedEdges);
      for (std::size_t edge = 0; edge < edges; edge += kCacheLine / sizeof(std::uint32_t)) {
        __builtin_prefetch(&list[edge]);
      }
    }
    const std::uint32_t row = space.rows[i];
    if (row == kAbsent || index_->degree(row) == 0) continue;
    const EdgeBlock block = at_hand ? all : index_->row(row, shared.edges.edges);
    inflows[i] = context_.sampler.weighted() ? inflow<true>(block, row, shared.tally, space)
                                             : inflow<false>(block, row, shared.tally, space);
  }
}

}  // namespace graphbsp::ppr
