#include "jobs/propagate/diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "graphbsp/core/vectors.hpp"
#include "graphbsp/vertex/degrees.hpp"
#include "graphbsp/vertex/program.hpp"

namespace graphbsp::propagate {
namespace {

constexpr std::size_t kRowGrain = 512;
constexpr std::size_t kEdgesAhead = 48;
/// A hub's edges are summed in runs of this many, or rounding would grow with its degree.
constexpr std::size_t kRunEdges = 1024;
/// Of the largest total weight. Beyond it, a value times its factor may not fit a float.
constexpr double kSmallestShare = 1e-20;

struct LargestByColumn {
  using Value = BatchValues;
  static constexpr bool kOrderFree = true;
  static Value identity() { return {}; }
  static Value combine(const Value& a, const Value& b) { return max(a, b); }
};

VertexArray<bool> lacks_loop(const Graph& graph) {
  VertexArray<bool> lacks(graph);
  const auto search = [&](const EdgeBlock& block, std::uint32_t row, std::uint32_t end) {
    for (; row < end; ++row) {
      lacks[Vertex{row}] =
          !std::ranges::binary_search(block.neighbors_of(row), graph.first_number() + row);
    }
  };
  for_each_row_range(graph.out_edges(), kVertexGrain, search);
  return lacks;
}

}  // namespace

Footprint Diffusion::footprint(const GraphShare& share, const Settings& settings) {
  const Footprint totals =
      settings.scaling == Scaling::kRow ? Footprint{} : in_weights_footprint(share);
  return VertexEngine::neighbors_footprint(share, Direction::kOut, true) + temporary(totals) +
         VertexArray<Factors>::footprint(share) + VertexArray<BatchValues>::footprint(share) +
         Ghosts::values_footprint(share, Direction::kOut, 2 * sizeof(BatchValues));
}

Diffusion::Diffusion(const Graph& graph, const Settings& settings)
    : graph_(graph),
      settings_(settings),
      targets_(VertexEngine(graph).neighbors(Direction::kOut, true)) {
  find_factors();
  features_ = VertexArray<BatchValues>(graph);
  current_.resize(targets_.ghosts.slot_count());
  next_.resize(current_.size());
}

void Diffusion::find_factors() {
  const Scaling scaling = settings_.scaling;
  const auto added = settings_.self_loops ? lacks_loop(graph_) : VertexArray<bool>(graph_, false);
  // Row scaling divides by no in-weight, and column scaling by no out-weight.
  VertexArray<Weight> out = scaling == Scaling::kColumn ? VertexArray<Weight>(graph_, 0)  //
                                                        : out_weight_totals(graph_);
  VertexArray<Weight> in = scaling == Scaling::kRow ? VertexArray<Weight>(graph_, 0)  //
                                                    : in_weight_totals(graph_);
  Aggregate<Max<double>> totals;
  for_each_vertex(graph_, [&](Vertex vertex) {
    if (added[vertex]) ++out[vertex], ++in[vertex];
    totals.add(std::max(out[vertex], in[vertex]));
  });
  const double largest = totals.take(graph_.comm());
  if (graph_.facts().weighted() && largest > 0) weight_scale_ = 1 / largest;

  const auto factor = [&](Weight total) -> double {
    if (total == 0) return 0;
    const double share = total * weight_scale_;
    if (!std::isnormal(share) || share < kSmallestShare) {
      throw bad_input("vertices' total weights run from {} to {}, too wide a range for float32",
                      total, largest);
    }
    return 1 / (scaling == Scaling::kSymmetric ? std::sqrt(share) : share);
  };
  factors_ = map_vertices(graph_, [&](Vertex vertex) {
    const double row = scaling == Scaling::kColumn ? 1 : factor(out[vertex]);
    const double column = scaling == Scaling::kRow ? 1 : factor(in[vertex]);
    return Factors{static_cast<float>((1 - settings_.restart) * row), static_cast<float>(column),
                   static_cast<float>(added[vertex] ? weight_scale_ : 0)};
  });
}

BatchValues Diffusion::largest_of(const BatchValues* values) const {
  Aggregate<LargestByColumn> largest;
  parallel_ranges(graph_.local_count(), kVertexGrain, [&](std::size_t begin, std::size_t end) {
    BatchValues own{};
    for (; begin < end; ++begin) own = max(abs(values[begin]), own);
    largest.add(own);
  });
  return largest.take(graph_.comm());
}

void Diffusion::choose_units() {
  constexpr int kMostExponent = 100;
  // No value grows by more than the number of vertices, which is below 2^32.
  constexpr int kSafeExponent = 90;
  const BatchValues largest = largest_of(features_.data());
  may_overflow_ = false;
  for (std::size_t column = 0; column < kBatchColumns; ++column) {
    const int exponent =
        largest[column] > 0 ? std::clamp(std::ilogb(largest[column]), -kMostExponent, kMostExponent)
                            : 0;
    unit_.set(column, std::ldexp(1.0, exponent));
    per_unit_.set(column, std::ldexp(1.0, -exponent));
    may_overflow_ |= exponent > kSafeExponent;
  }
}

void Diffusion::start() {
  BatchValues* const shared = data();
  for_each_vertex(graph_, [&](Vertex vertex) {
    shared[raw(vertex)] = features_[vertex] * per_unit_ * factors_[vertex].column;
  });
}

void Diffusion::hop_rows(const EdgeBlock& block, std::uint32_t first, std::uint32_t end,
                         auto weight_of, bool is_last) {
  const BatchValues* const shared = current_.data();
  const std::uint32_t* const targets = block.neighbors;
  const std::size_t last_edge = std::max(1U, block.edge_count()) - 1;
  const auto sum_edges = [&](std::size_t edge, std::size_t stop) {
    BatchValues sum{};
    for (; edge < stop; ++edge) {
      prefetch(shared + targets[std::min(edge + kEdgesAhead, last_edge)]);
      sum = sum + shared[targets[edge]] * weight_of(edge);
    }
    return sum;
  };
  const BatchValues restart = per_unit_ * static_cast<float>(settings_.restart);
  const BatchValues unit = unit_;
  for (std::uint32_t row = first; row < end; ++row) {
    const std::uint32_t slot = targets_.ghosts.slot(Vertex{row});
    const Factors factors = factors_[Vertex{row}];
    BatchValues sum{};
    if (factors.loop != 0) sum = sum + shared[slot] * factors.loop;
    for (std::size_t edge = block.begin(row), stop = block.end(row); edge < stop;
         edge += kRunEdges) {
      sum = sum + sum_edges(edge, std::min(edge + kRunEdges, stop));
    }
    const BatchValues value = sum * factors.row + features_[Vertex{row}] * restart;
    next_[slot] = is_last ? value * unit : value * factors.column;
  }
}

void Diffusion::hop(bool is_last) {
  targets_.ghosts.update(current_.data());
  next_.resize(current_.size());
  for_each_row_range(targets_.rows, kRowGrain, [&](const EdgeBlock& block, auto first, auto end) {
    const auto hop_with = [&](auto weight_of) {
      with_wide_vectors([&] { hop_rows(block, first, end, weight_of, is_last); });
    };
    if (!graph_.facts().weighted()) return hop_with([](std::size_t) { return 1.0F; });
    hop_with([&](std::size_t edge) -> float { return block.weight(edge) * weight_scale_; });
  });
  current_.swap(next_);
  if (!is_last || !may_overflow_) return;
  if (largest_of(data()).above(BatchValues::all(std::numeric_limits<float>::max())) != 0) {
    throw bad_input("the propagated features are too large for float32: scale them down");
  }
}

}  // namespace graphbsp::propagate
