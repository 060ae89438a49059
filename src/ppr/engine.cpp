// Takes a window of rows up the ladder of efforts. All rows make their first attempt; those that
// fall short of the promise make their next ones together, and so on. What is left goes to the
// solver.
#include "graphbsp/graph/names.hpp"
#include "graphbsp/walk/ppr_engine.hpp"
#include "src/ppr/effort/ladder.hpp"
#include "src/ppr/schedule/pipeline.hpp"
#include "src/ppr/solve/solved_rows.hpp"

namespace graphbsp {

using namespace ppr;

namespace {

Ladder make_ladder(Context& context, const Factors& factors) {
  const Graph& graph = context.graph;
  GraphTraits traits{factors.eligible(), graph.names() != nullptr && graph.names()->bipartite()};
  Ladder ladder(context.options, graph.facts(), traits);
  // Where attempts are cheap, looking for components could take longer than a whole run.
  constexpr double kDearAttempt = 1e6;  // nanoseconds
  const Effort& first = ladder.first();
  if (first.final || first.method == PprMethod::kExact || ladder.cost(first) < kDearAttempt) {
    return ladder;
  }
  traits.component_edges = Reach(context.layouts).typical_component();
  return {context.options, graph.facts(), traits};
}

}  // namespace

struct PprEngine::Parts {
  Parts(Run& run, const PprOptions& options)
      : context(run, options.settled()),
        ranking(context),
        ladder(make_ladder(context, ranking.factors)) {
    const PprMethod method = ladder.first().method;
    if (method == PprMethod::kExact) {
      solved.emplace(ranking);
    } else {
      // First, as sorting the refiner's index takes the most memory.
      if (method == PprMethod::kWalks && context.options.refine) ranking.refiner.emplace(context);
      context.sampler.emplace(context.graph.out_edges());
      pipeline.emplace(ranking, ladder.first());
    }
    const Graph& graph = context.graph;
    Communicator& comm = graph.comm();
    spare = memory::Grant(SIZE_MAX);
    sizing.emplace(
        context.options, GraphShare{graph.facts(), comm.size(), comm.max(graph.local_count())},
        static_cast<int>(comm.max(thread_count())),
        comm.any(context.sampler && !context.sampler->at_hand()), comm.min(spare.bytes()));
  }

  /// Collective. The pipeline's buffers and the solver's scores take turns in memory.
  void solve(std::span<PlannedAttempt> attempts, const Progress& progress) {
    if (pipeline) {
      pipeline->release();
      ranking.release();
    }
    if (!solved) solved.emplace(ranking);
    solved->run(attempts, sizing->room(), progress);
    if (pipeline) solved->release();
  }

  double cost(std::span<const PlannedAttempt> attempts) const {
    double sum = 0;
    for (const PlannedAttempt& attempt : attempts) sum += ladder.cost(attempt.effort);
    return sum;
  }

  Context context;
  Ranking ranking;
  Ladder ladder;
  memory::Grant spare;
  std::optional<Sizing> sizing;
  std::optional<Pipeline> pipeline;
  std::optional<SolvedRows> solved;
};

PprEngine::PprEngine(Run& run, const PprOptions& options)
    : parts_(std::make_unique<Parts>(run, options)) {}

PprEngine::~PprEngine() = default;

std::size_t PprEngine::fewest_rows() const {
  // Several full batches of the solver. Where rows may turn out dear, a window starts that small.
  constexpr std::size_t kFewRows = 64;
  const Effort& first = parts_->ladder.first();
  const bool may_be_dear =
      first.method == PprMethod::kExact || (!first.final && !parts_->sizing->parks(first));
  return may_be_dear ? std::min(kFewRows, most_rows()) : parts_->sizing->fewest_rows(first);
}

std::size_t PprEngine::most_rows() const { return parts_->sizing->most_rows(); }

RankedRows PprEngine::rank(const Starts& starts, const std::function<void(double)>& progress) {
  Parts& parts = *parts_;
  parts.ranking.begin(starts);
  Buffer<PlannedAttempt> wave;
  Buffer<PlannedAttempt> to_solve;
  const auto plan = [&](const PlannedAttempt& attempt) {
    (attempt.effort.method == PprMethod::kExact ? to_solve : wave).push_back(attempt);
  };
  for (std::size_t row = 0; row < starts.size(); ++row) plan({row, parts.ladder.first()});

  // Progress counts the work that is known so far, so it slows down as rows fall short.
  double spent = 0;
  const auto progress_of = [&](double cost, double cost_after) -> Progress {
    return [&progress, before = std::exchange(spent, spent + cost), cost, cost_after](double done) {
      if (progress) progress((before + done * cost) / (before + cost + cost_after));
    };
  };
  while (!wave.empty()) {
    parts.pipeline->run(wave, *parts.sizing, progress_of(parts.cost(wave), parts.cost(to_solve)));
    wave.clear();
    for (const Shortfall& shortfall : parts.ranking.take_shortfalls()) {
      plan({shortfall.attempt.row, parts.ladder.next(shortfall)});
    }
  }
  if (!to_solve.empty()) parts.solve(to_solve, progress_of(parts.cost(to_solve), 0));
  parts.ranking.finished.deliver();
  return parts.ranking.finished.take();
}

}  // namespace graphbsp
