#include "src/walk/edge_sampler.hpp"

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/parallel.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kGrainRows = 4096;
/// A read of its own costs about as much as streaming this many edges.
constexpr std::uint64_t kEdgesPerRead = 8192;

struct AliasSpace {
  Buffer<double> heights;
  Buffer<std::uint32_t> order;
  Buffer<AliasCell> cells;
};

/// Vose's construction: each cell lower than 1 is topped up from a higher one. Returns the row's
/// total weight.
double fill_cells(const EdgeBlock& block, std::uint32_t row, AliasCell* cells, AliasSpace& space) {
  const std::uint32_t first = block.begin(row);
  const std::uint32_t degree = block.degree(row);
  const double total = checked_total(block, row);
  if (total == 0) {
    std::fill_n(cells, degree, AliasCell{0, raw(kNoNumber), raw(kNoNumber)});
    return 0;
  }

  space.heights.resize(degree);
  space.order.resize(degree);
  double* const heights = space.heights.data();
  std::uint32_t* const order = space.order.data();  // low cells, then high ones
  std::uint32_t first_high = 0;
  for (std::uint32_t i = 0; i < degree; ++i) {
    heights[i] = block.weight(first + i) / total * degree;
    cells[i] = {0, block.neighbors[first + i], block.neighbors[first + i]};
    order[first_high] = order[degree - 1 - (i - first_high)] = i;
    first_high += heights[i] < 1;
  }
  // A high cell that has become low joins the low ones just by moving the border.
  for (std::uint32_t low = 0; low < first_high && first_high < degree; ++low) {
    const std::uint32_t taker = order[low];
    const std::uint32_t giver = order[first_high];
    cells[taker].threshold = static_cast<std::uint32_t>(heights[taker] * 0x1p32);
    cells[taker].alias = cells[giver].own;
    heights[giver] = (heights[giver] + heights[taker]) - 1;
    first_high += heights[giver] < 1;
  }
  return total;
}

}  // namespace

EdgeSampler::EdgeSampler(const Adjacency& edges) : edges_(&edges) {
  if (edges.arrays().narrow_weights.empty() && edges.arrays().wide_weights.empty()) return;
  const PhaseScope preparing(Phase::kPrepare);
  cells_ = {edges.edge_count(), edges.residence()};
  out_weights_ = Buffer<double>(edges.row_count());
  PerThread<AliasSpace> spaces;
  edges.for_each_block([&](const EdgeBlock& block) {
    const auto fill_rows = [&](std::size_t begin, std::size_t end) {
      AliasSpace& space = spaces.mine();
      const std::uint32_t first = block.begin(block.first_row + begin);
      const std::uint32_t count = block.begin(block.first_row + end) - first;
      cells_.fill(block.first_edge + first, count, space.cells, [&](std::span<AliasCell> cells) {
        for (std::size_t row = block.first_row + begin; row < block.first_row + end; ++row) {
          out_weights_[row] =
              fill_cells(block, row, cells.data() + (block.begin(row) - first), space);
        }
      });
    };
    parallel_ranges(block.end_row - block.first_row, kGrainRows, fill_rows);
  });
}

const EdgeSampler& EdgeSampler::of(const Graph& graph) {
  return graph.layouts().get<EdgeSampler>(0, [&] { return EdgeSampler(graph.out_edges()); });
}

Footprint EdgeSampler::footprint(const GraphShare& share) {
  if (!share.graph.weighted()) return {};
  const bool on_disk = share.residence == Residence::kDisk;
  const std::uint64_t cells_being_read =
      on_disk ? Adjacency::edges_being_read(share.edges, share.hub_edges) : 0;
  return {.fixed_bytes = share.vertices * sizeof(double) + cells_being_read * sizeof(AliasCell),
          .edge_bytes = share.edges * sizeof(AliasCell),
          .temporary_bytes = share.hub_edges * (sizeof(double) + sizeof(std::uint32_t))};
}

SamplerBlock EdgeSampler::with_cells(const EdgeBlock& edges, Space& space) const {
  if (!weighted()) return {edges, nullptr};
  return {edges, cells_.view(edges.first_edge, edges.edge_count(), space.cells).data()};
}

SamplerBlock EdgeSampler::block(std::size_t index, Space& space) const {
  const SamplerBlock block = with_cells(edges_->block(index, space.edges), space);
  if (index + 1 < edges_->blocks().size()) {
    edges_->read_ahead(index + 1);
    cells_.read_ahead(block.first_edge + block.edge_count(), block.edge_count());
  }
  return block;
}

SamplerBlock EdgeSampler::row(std::uint32_t row, Space& space) const {
  return with_cells(edges_->row(row, space.edges), space);
}

bool EdgeSampler::prefers_rows(std::uint64_t rows_wanted, std::uint64_t their_edges) const {
  return rows_wanted * kEdgesPerRead + their_edges < edges_->edge_count();
}

}  // namespace graphbsp
