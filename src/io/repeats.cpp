#include "src/io/repeats.hpp"

#include <cmath>

#include "graphbsp/core/error.hpp"

namespace graphbsp {
namespace {

/// Repeats lie together in rising order of weight, so a sum has the same bits on any ranks.
Weight merged_weight(const EdgeBlock& block, std::uint32_t first, std::uint32_t end, Repeats rule) {
  if (rule == Repeats::kMin) return block.weight(first);
  if (rule == Repeats::kMax) return block.weight(end - 1);
  Weight sum = 0;
  for (std::uint32_t edge = first; edge < end; ++edge) sum += block.weight(edge);
  if (!std::isfinite(sum)) throw bad_input("--repeats: the weights of one edge add up to {}", sum);
  return rule == Repeats::kSum ? sum : sum / (end - first);
}

/// Calls `visit(neighbor, weight, times listed)` for each distinct edge of the row.
template <class Visit>
void for_each_merged(const EdgeBlock& block, std::uint32_t row, Repeats rule, Visit&& visit) {
  for (std::uint32_t first = block.begin(row), end = first; first < block.end(row); first = end) {
    while (end < block.end(row) && block.neighbors[end] == block.neighbors[first]) ++end;
    visit(block.neighbors[first], merged_weight(block, first, end, rule), end - first);
  }
}

/// Fills a stored array from front to back.
template <class T>
class Appender {
 public:
  explicit Appender(StoredArray<T>& array) : array_(array) {}

  void push_back(T value) {
    waiting_.push_back(value);
    if (waiting_.size() == Adjacency::kStretchEdges) flush();
  }
  void flush() {
    if (waiting_.empty()) return;
    array_.fill(filled_, waiting_.size(), spare_,
                [&](std::span<T> to) { std::copy(waiting_.begin(), waiting_.end(), to.begin()); });
    filled_ += waiting_.size();
    waiting_.clear();
  }

 private:
  StoredArray<T>& array_;
  std::uint64_t filled_ = 0;
  Buffer<T> waiting_;
  Buffer<T> spare_;
};

template <class T>
void copy_merged(const Adjacency& edges, Repeats rule, Adjacency::Arrays& arrays,
                 StoredArray<T>& stored_weights) {
  Appender neighbors(arrays.neighbors);
  Appender weights(stored_weights);
  std::uint32_t offset = 0;
  arrays.offsets.reserve(std::size_t{edges.row_count()} + 1);
  edges.for_each_block([&](const EdgeBlock& block) {
    for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
      for_each_merged(block, row, rule, [&](std::uint32_t neighbor, Weight weight, std::uint32_t) {
        neighbors.push_back(neighbor);
        weights.push_back(static_cast<T>(weight));
        ++offset;
      });
      arrays.offsets.push_back(offset);
    }
  });
  neighbors.flush();
  weights.flush();
}

}  // namespace

Adjacency copy_targets(const Adjacency& edges, bool keep_repeats, Residence residence) {
  Adjacency::Arrays arrays;
  arrays.offsets.reserve(std::size_t{edges.row_count()} + 1);
  arrays.neighbors = {edges.edge_count(), residence};
  std::uint64_t kept = 0;
  Buffer<std::uint32_t> spare;
  edges.for_each_block([&](const EdgeBlock& block) {
    arrays.neighbors.fill(kept, block.edge_count(), spare, [&](std::span<std::uint32_t> targets) {
      std::size_t filled = 0;
      for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
        std::uint32_t previous = raw(kNoNumber);
        for (const std::uint32_t target : block.neighbors_of(row)) {
          targets[filled] = target;
          filled += target != std::exchange(previous, target) || keep_repeats ? 1 : 0;
        }
        arrays.offsets.push_back(static_cast<std::uint32_t>(kept + filled));
      }
      kept += filled;
    });
  });
  arrays.neighbors.truncate(kept);
  return Adjacency(std::move(arrays));
}

Graph drop_weights(const Graph& graph, bool keep_repeats) {
  Adjacency edges = copy_targets(graph.out_edges(), keep_repeats, graph.out_edges().residence());
  GraphFacts facts = graph.facts();
  facts.weights = WeightWidth::kNone;
  facts.edges = graph.comm().sum(edges.edge_count());
  facts.repeats_merged += graph.facts().edges - facts.edges;
  IdArray ids{Buffer<std::uint32_t>(graph.ids().low.span()),
              Buffer<std::uint32_t>(graph.ids().high.span())};
  const std::shared_ptr<const Names> borrowed(std::shared_ptr<void>(), graph.names());
  return {graph.comm(), facts, graph.placement(), std::move(ids), std::move(edges), borrowed};
}

std::string describe_rule(Repeats rule) {
  return fmt::format("by --repeats {}", kRepeatsNames[raw(rule)]);
}

std::string merge_repeats(Graph& graph, Repeats rule, Residence residence) {
  GraphFacts facts = graph.facts();
  if (!facts.weighted()) {
    throw bad_input(
        "--repeats merges weights, and none are used: give --weighted, or --keep-duplicates to "
        "count a repeated edge each time");
  }
  const Adjacency& edges = graph.out_edges();
  std::uint64_t kept = 0;
  std::uint64_t repeated = 0;  // an undirected edge counts once
  bool wide = false;
  edges.for_each_block([&](const EdgeBlock& block) {
    for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
      for_each_merged(
          block, row, rule, [&](std::uint32_t neighbor, Weight weight, std::uint32_t times) {
            ++kept;
            repeated +=
                times > 1 && (!facts.undirected || graph.first_number() + row <= neighbor) ? 1 : 0;
            wide |= static_cast<float>(weight) != weight;
          });
    }
  });
  const Votes total = graph.comm().vote({.sum = {kept, repeated, wide ? 1U : 0U}});
  facts.repeats_merged += facts.edges - total.sum[0];
  facts.edges = total.sum[0];
  facts.weights = total.sum[2] > 0 ? WeightWidth::kWide : WeightWidth::kNarrow;

  Adjacency::Arrays arrays;
  arrays.neighbors = {kept, residence};
  if (facts.weights == WeightWidth::kWide) {
    copy_merged(edges, rule, arrays, arrays.wide_weights = {kept, residence});
  } else {
    copy_merged(edges, rule, arrays, arrays.narrow_weights = {kept, residence});
  }
  graph.replace_edges(facts, Adjacency(std::move(arrays)));
  return fmt::format("repeated edges: {} listed more than once, merged {}",
                     format_count(total.sum[1]), describe_rule(rule));
}

}  // namespace graphbsp
