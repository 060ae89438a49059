#include "graphbsp/walk/ppr_engine.hpp"

#include "graphbsp/core/error.hpp"
#include "graphbsp/partition/adjacency_builder.hpp"
#include "src/walk/ppr/exact_rows.hpp"
#include "src/walk/ppr/pipeline.hpp"

namespace graphbsp {
namespace {

constexpr std::uint64_t kLeastWorkingBytes = 8 * kMiB;

/// What waits to be sorted while the index by target is built.
std::uint64_t arc_bytes(const GraphShare& share) {
  return share.edges * (share.graph.weighted() ? sizeof(WeightedArc) : sizeof(Arc));
}

const PprOptions& checked(const PprOptions& options) {
  if (!(options.restart >= PprOptions::kMinRestart && options.restart <= 1)) {
    throw bad_input("the restart probability must be from {} to 1", PprOptions::kMinRestart);
  }
  if (options.walks == 0 || options.walks > PprOptions::kMaxWalks || options.top == 0) {
    throw bad_input("ppr needs a top of 1 or more, and 1 to {} walks", PprOptions::kMaxWalks);
  }
  return options;
}

}  // namespace

struct PprEngine::Parts {
  Parts(Run& run, const Graph& graph, PprOptions options)
      : index(checked(options).refines() ? std::make_unique<ppr::TargetIndex>(graph) : nullptr),
        context(run, std::move(options)),
        refiner(index ? std::make_unique<ppr::Refiner>(context, *index) : nullptr),
        ranking(context, refiner.get()),
        sizing(context.options, graph.facts(), graph.comm().size(),
               static_cast<int>(graph.comm().max(thread_count())),
               graph.comm().any(!context.sampler.at_hand()),
               graph.comm().min(memory::available())) {
    if (context.options.method == PprMethod::kExact) {
      sizing.fewest_rows = std::min(sizing.most_rows, exact.emplace(ranking).batch());
    } else {
      pipeline.emplace(ranking, sizing);
    }
  }

  std::unique_ptr<ppr::TargetIndex> index;  // first, as sorting it takes the most memory
  ppr::Context context;
  std::unique_ptr<ppr::Refiner> refiner;
  ppr::Ranking ranking;
  ppr::Sizing sizing;
  std::optional<ppr::Pipeline> pipeline;
  std::optional<ppr::ExactRows> exact;
};

PprEngine::PprEngine(Run& run, PprOptions options)
    : parts_(std::make_unique<Parts>(run, run.graph(), std::move(options))) {}

PprEngine::~PprEngine() = default;

Footprint PprEngine::footprint(const GraphShare& share, const PprOptions& options,
                               std::uint64_t rows) {
  Footprint total = EdgeSampler::footprint(share);
  const bool alone = share.ranks == 1;
  if (options.refines()) {
    total.fixed_bytes += share.vertices * sizeof(std::uint32_t);
    if (!(alone && share.graph.undirected)) {
      const std::uint64_t rows = std::min(share.graph.vertices, share.edges);
      total.fixed_bytes += rows * sizeof(std::uint32_t);
      total.edge_bytes += share.edges * (sizeof(std::uint32_t) + raw(share.graph.weights));
      total.sort_bytes = arc_bytes(share);
    }
  }
  if (options.normalize != Normalize::kNone && !share.graph.undirected) {
    total.fixed_bytes += share.vertices * sizeof(std::uint32_t);
    total.edge_bytes += share.edges * (sizeof(std::uint32_t) + raw(share.graph.weights));
    total.sort_bytes = arc_bytes(share);
  }
  if (options.normalize != Normalize::kNone || options.eligible) {
    total.fixed_bytes += share.vertices * sizeof(float);
  }
  if (options.method == PprMethod::kExact) {
    const std::uint64_t narrowest = ExactPpr::fixed_bytes(share, 1);
    total.fixed_bytes += narrowest + 2 * share.vertices * sizeof(ppr::Word);
    total.edge_bytes += share.edges * ExactPpr::bytes_per_edge(share);
    total.sort_bytes = arc_bytes(share);
    total.optional_bytes = ExactPpr::fixed_bytes(share, ExactPpr::kMaxBatch) - narrowest;
  }
  const auto sizing_with = [&](bool by_blocks) {
    return ppr::Sizing(options, share.graph, share.ranks, thread_count(), by_blocks,
                       memory::budget() - std::min(memory::budget(), total.fixed_bytes));
  };
  const ppr::Sizing sizing = sizing_with(false);
  const std::uint64_t most_rows = rows > 0 ? rows : sizing.most_rows;
  total.parked_bytes =
      options.method == PprMethod::kWalks ? sizing_with(true).log_bytes(most_rows) : 0;
  total.fixed_bytes += kLeastWorkingBytes + sizing.source_bytes + sizing.row_bytes;
  // The sorting is over before the work begins.
  total.optional_bytes += sizing.working_bytes(most_rows);
  total.optional_bytes -= std::min(total.optional_bytes, total.sort_bytes);
  total.output_bytes = std::min(1e19, rows * (sizeof(VertexId) + 12.0 * options.top));
  return total;
}

std::size_t PprEngine::fewest_rows() const { return parts_->sizing.fewest_rows; }
std::size_t PprEngine::most_rows() const { return parts_->sizing.most_rows; }

RankedRows PprEngine::rank(const Starts& starts, const std::function<void(std::size_t)>& progress) {
  const auto report = [&](std::size_t rows) {
    if (progress) progress(rows);
  };
  parts_->ranking.finished.begin(starts.size());
  if (starts.size() == 0) return parts_->ranking.finished.take();
  if (parts_->exact) {
    parts_->exact->run(starts, report);
  } else {
    parts_->pipeline->run(starts, report);
  }
  parts_->ranking.finished.deliver();
  return parts_->ranking.finished.take();
}

}  // namespace graphbsp
