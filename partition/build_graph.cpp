#include "partition/build_graph.hpp"

#include <utility>

#include "graphbsp/partition/detail/route_arcs.hpp"
#include "partition/input_sizes.hpp"
#include "partition/shortage.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kPrefetchEdges = 16;

template <class A>
void to_arcs(const EdgeLog::Batch& batch, const SparseBitset& numbers, const RawGraph& input,
             Buffer<A>& arcs) {
  const std::span<const Edge> edges = batch.edges;
  const bool undirected = input.undirected;
  const bool reverse = input.reverse;
  A* out = arcs.extend(2 * edges.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (i + kPrefetchEdges < edges.size()) {
      numbers.prefetch(raw(edges[i + kPrefetchEdges].source));
      numbers.prefetch(raw(edges[i + kPrefetchEdges].target));
    }
    std::uint32_t source = numbers.number_of(raw(edges[i].source));
    std::uint32_t target = numbers.number_of(raw(edges[i].target));
    if (reverse) std::swap(source, target);
    const Weight weight = batch.weights.empty() ? 1 : batch.weights[i];
    *out++ = make_arc<A>(source, target, weight);
    if (undirected && source != target) *out++ = make_arc<A>(target, source, weight);
  }
  arcs.truncate(out);
}

template <class A>
Adjacency sort_edges(Communicator& comm, RawGraph& input, IdDictionary& dictionary,
                     const AdjacencyShape& shape, GraphFacts& facts, const Progress& progress) {
  AdjacencyBuilder<A> builder(shape);
  const std::size_t count = input.log->batch_count();
  PerThread<EdgeLog::Batch> batches;
  route_arcs<A>(comm, dictionary.placement, count, builder,
                [&](std::size_t index, Buffer<A>& arcs) {
                  progress.report("placing edges", static_cast<double>(index) / count);
                  EdgeLog::Batch& batch = batches.mine();
                  input.log->take(index, batch);
                  if (!batch.vertices_only) to_arcs(batch, dictionary.numbers, input, arcs);
                });
  input.log.reset();
  dictionary.numbers = SparseBitset();
  Adjacency edges = builder.finish();

  std::uint64_t dead_ends = 0;
  for (std::uint32_t row = 0; row < edges.row_count(); ++row) dead_ends += edges.degree(row) == 0;
  const Votes total = comm.vote({.sum = {edges.edge_count(), builder.added(), dead_ends}});
  facts.edges = total.sum[0];
  facts.repeats_merged = total.sum[1] - total.sum[0];
  facts.dead_ends = total.sum[2];
  return edges;
}

}  // namespace

Graph build_graph(Communicator& comm, RawGraph input, const ChooseResidence& choose_residence,
                  const Progress& progress) {
  std::optional<NumberedInput> numbered;
  if (const auto shortage = shortage_in(comm, [&] { numbered = number_input(comm, input); })) {
    if (choose_residence) choose_residence(estimate_graph(comm, input, comm.size()));
    throw Error(*shortage);
  }
  IdDictionary& dictionary = numbered->dictionary;
  GraphFacts facts = numbered->counts.whole.graph;
  const GraphShare mine = numbered->counts.shares(comm.size())[comm.rank()];
  AdjacencyShape shape = out_edges_shape(mine);
  shape.first_row = dictionary.placement.numbers().begin(comm.rank());
  shape.merge_repeats = !facts.weighted() && !input.keep_duplicates;
  if (choose_residence && comm.any(choose_residence(sizes_of(std::move(numbered->counts),
                                                             comm.size())) == Residence::kDisk)) {
    shape.residence = Residence::kDisk;
  }

  Adjacency edges = facts.weighted()
                        ? sort_edges<WeightedArc>(comm, input, dictionary, shape, facts, progress)
                        : sort_edges<Arc>(comm, input, dictionary, shape, facts, progress);
  return {comm,
          facts,
          std::move(dictionary.placement),
          std::move(dictionary.owned),
          std::move(edges),
          std::move(input.names)};
}

}  // namespace graphbsp
