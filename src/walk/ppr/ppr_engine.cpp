#include "graphbsp/walk/ppr_engine.hpp"

#include "graphbsp/core/error.hpp"
#include "src/walk/ppr/exact_rows.hpp"
#include "src/walk/ppr/pipeline.hpp"

namespace graphbsp {
namespace {

PprOptions checked(PprOptions options) {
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
  Parts(const Graph& graph, PprOptions options)
      : context(graph, checked(std::move(options))),
        refiner(context.options.refines() ? std::make_unique<ppr::Refiner>(context) : nullptr),
        ranking(context, refiner.get()),
        sizing(context.options, graph.facts().vertices, graph.comm().size(),
               static_cast<int>(graph.comm().max(thread_count())),
               graph.comm().any(!context.sampler.at_hand()),
               graph.comm().min(memory::available())) {
    if (context.options.method == PprMethod::kExact) {
      sizing.fewest_rows = std::min(sizing.most_rows, exact.emplace(ranking).batch());
    } else {
      pipeline.emplace(ranking, sizing);
    }
  }

  ppr::Context context;
  std::unique_ptr<ppr::Refiner> refiner;
  ppr::Ranking ranking;
  ppr::Sizing sizing;
  std::optional<ppr::Pipeline> pipeline;
  std::optional<ppr::ExactRows> exact;
};

PprEngine::PprEngine(const Graph& graph, PprOptions options)
    : parts_(std::make_unique<Parts>(graph, std::move(options))) {}

PprEngine::~PprEngine() = default;

std::size_t PprEngine::fewest_rows() const { return parts_->sizing.fewest_rows; }
std::size_t PprEngine::most_rows() const { return parts_->sizing.most_rows; }

RankedRows PprEngine::rank(const Starts& starts,
                           const std::function<void(std::size_t)>& after_superstep) {
  const auto report = [&](std::size_t rows) {
    if (after_superstep) after_superstep(rows);
  };
  parts_->ranking.finished.begin(starts.size());
  if (parts_->exact) {
    parts_->exact->run(starts, report);
  } else {
    parts_->pipeline->run(starts, report);
  }
  parts_->ranking.finished.deliver();
  return parts_->ranking.finished.take();
}

}  // namespace graphbsp
