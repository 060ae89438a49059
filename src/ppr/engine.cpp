// Takes a window of rows up the ladder of efforts. The pipeline makes attempts by walks or push,
// until each row keeps the promise or is cheaper to solve. What is left goes to the solver.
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
  // Small components make the solver cheaper. But where attempts are cheap, probing for them could
  // take longer than the whole run.
  constexpr double kDearAttempt = 1e6;  // nanoseconds
  const Effort& first = ladder.first();
  if (first.final || !ladder.estimates() || ladder.cost(first) < kDearAttempt) return ladder;
  struct TypicalComponent {
    std::optional<std::uint64_t> edges;
  };
  const auto probe = [&] { return TypicalComponent{Reach(context.layouts).typical_component()}; };
  traits.component_edges = graph.layouts().get<TypicalComponent>(0, probe).edges;
  return {context.options, graph.facts(), traits};
}

}  // namespace

struct PprEngine::Parts {
  Parts(Run& run, const PprOptions& options, std::uint64_t rows)
      : context(run, options.settled()),
        ranking(context),
        ladder(make_ladder(context, ranking.factors)),
        later_rows(rows) {
    if (ladder.estimates()) {
      context.sampler = &EdgeSampler::of(context.graph);
      if (ladder.refines())
        ranking.refiner.emplace(context).prepare(0, Refiner::expected_work(ladder.first(), rows));
    } else {
      solved.emplace(ranking);
    }
    const Graph& graph = context.graph;
    Communicator& comm = graph.comm();
    spare = memory::Grant(SIZE_MAX);
    sizing.emplace(
        context.options, GraphShare{graph.facts(), comm.size(), comm.max(graph.local_count())},
        static_cast<int>(comm.max(thread_count())),
        comm.any(context.sampler && !context.sampler->in_memory()), comm.min(spare.bytes()));
    if (!ladder.estimates()) return;
    // What the plan holds in reserve for the largest attempts serves the others meanwhile. Some
    // memory must stay free for the pipeline's slack.
    const double unused = 0.6 * memory::available() - 1.0 * spare.bytes();
    const double reserve =
        sizing->least_bytes(ladder.largest()) - sizing->least_bytes(ladder.first());
    sizing_of_attempts = sizing->with_more_room(
        comm.min(static_cast<std::uint64_t>(std::max(0.0, std::min(unused, reserve)))));
    pipeline.emplace(ranking, ladder, *sizing_of_attempts);
  }

  /// Collective. The pipeline's buffers and the solver's scores take turns in memory.
  void solve(std::span<PlannedAttempt> attempts, const OnProgress& progress) {
    if (pipeline) {
      pipeline->release();
      ranking.release();
    }
    if (!solved) solved.emplace(ranking);
    solved->run(attempts, sizing->room(), progress);
    if (pipeline) solved->release();
  }

  Context context;
  Ranking ranking;
  Ladder ladder;
  memory::Grant spare;
  std::optional<Sizing> sizing;
  std::optional<Sizing> sizing_of_attempts;
  std::optional<Pipeline> pipeline;
  std::optional<SolvedRows> solved;
  std::uint64_t later_rows;  // expected after those under way
};

PprEngine::PprEngine(Run& run, const PprOptions& options, std::uint64_t rows)
    : parts_(std::make_unique<Parts>(run, options, rows)) {}

PprEngine::~PprEngine() = default;

std::size_t PprEngine::fewest_rows() const {
  // Several full batches of the solver. Where rows may turn out dear, a window starts that small.
  constexpr std::size_t kFewRows = 64;
  const Effort& first = parts_->ladder.first();
  const bool may_be_dear =
      first.method == PprMethod::kExact || (!first.final && !parts_->sizing->parks(first));
  return may_be_dear ? std::min(kFewRows, most_rows())
                     : parts_->sizing_of_attempts->fewest_rows(first);
}

std::size_t PprEngine::most_rows() const { return parts_->sizing->most_rows(); }

RankedRows PprEngine::rank(const Starts& starts, const std::function<void(double)>& progress) {
  Parts& parts = *parts_;
  parts.ranking.begin(starts);
  parts.later_rows -= std::min<std::uint64_t>(parts.later_rows, starts.size());
  Buffer<PlannedAttempt> attempts(starts.size());
  for (std::size_t row = 0; row < starts.size(); ++row) attempts[row] = {row, parts.ladder.first()};
  double estimated = 0;  // the pipeline's share of the work
  if (parts.pipeline) {
    attempts = parts.pipeline->run(std::move(attempts), parts.later_rows, [&](double share) {
      estimated = share;
      if (progress) progress(share);
    });
  }
  if (!attempts.empty()) {
    parts.solve(attempts, [&](double share) {
      if (progress) progress(estimated + share * (1 - estimated));
    });
  }
  parts.ranking.finished.deliver();
  return parts.ranking.finished.take();
}

}  // namespace graphbsp
