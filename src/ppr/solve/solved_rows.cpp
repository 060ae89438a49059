#include "src/ppr/solve/solved_rows.hpp"

#include <algorithm>
#include <cmath>

#include "graphbsp/graph/names.hpp"
#include "graphbsp/walk/sources.hpp"

namespace graphbsp::ppr {
namespace {

/// With a residual this small, more passes cannot change a score that counts.
constexpr double kSmallestResidual = 1e-24;

/// How many more passes should shrink a lane's errors by `excess`. Mass that is still on the move
/// makes that look far too many, so a lane is judged again after a third more at the latest.
std::uint64_t further_passes(const Convergence& lane, double excess) {
  std::uint64_t passes = 2;
  const double per_pair = lane.rate() * lane.rate();
  for (excess *= per_pair; excess > 1 && passes + 2 <= lane.passes() / 3; excess *= per_pair) {
    passes += 2;
  }
  return passes;
}

std::uint64_t batch_bytes(std::size_t width, bool floats, std::uint64_t slots,
                          std::uint64_t vertices, std::uint64_t needed) {
  // A vertex that is read is a thread's visit, the lane's, and a candidate here and on the owner.
  const std::uint64_t read_bytes =
      std::min(2 * needed, vertices) * (2 * sizeof(Visit) + 2 * sizeof(Candidate));
  // Threads hold a few more copies, while they shortlist and sort.
  const std::uint64_t bins = std::min(4 * needed, Solver::kMostBins) * thread_count();
  return (slots + bins) * Solver::bytes_a_slot(width, floats) +
         read_bytes * (width + std::min<std::size_t>(width, thread_count()));
}

/// Collective. By row. Each rank asks for a share of the rows, so that no owner answers all ranks.
Buffer<VertexId> first_seed_ids(const Graph& graph, const Starts& starts) {
  Communicator& comm = graph.comm();
  Buffer<VertexNumber> seeds;
  const std::size_t end = share_begin(starts.size(), comm.rank() + 1, comm.size());
  for (std::size_t row = share_begin(starts.size(), comm.rank(), comm.size()); row < end; ++row) {
    seeds.push_back(starts[row].front().vertex);
  }
  return all_gather<VertexId>(comm, ids_of(graph, seeds)).records;
}

/// Collective. Of a lane's vertices. The excluded ones are read too, and left out afterwards.
std::uint64_t most_read(const Context& context) {
  if (!context.options.excludes_neighbors()) return context.options.top;
  std::uint32_t degree = 0;
  for (std::uint32_t slot = 0; slot < context.graph.local_count(); ++slot) {
    degree = std::max(degree, context.graph.out_degree(Vertex{slot}));
  }
  return context.options.top + context.graph.comm().max(degree);
}

}  // namespace

// An iterate's L1 error is at most its residual / restart. Scaling y, whose sum is at least
// restart, can double that share.
SolverGoal::SolverGoal(const PprOptions& options, bool ranks_all)
    : relative_error(1 - tie_bound(options.precision)),
      stops_early(!options.tolerance && !ranks_all) {
  const double tolerance = options.tolerance.value_or(PprOptions::kUsualTolerance);
  // Rows are first judged once their scores are about twice as far off as the promise allows.
  first_residual = stops_early ? 2 * (1 - options.precision) * options.restart
                               : tolerance * options.restart * options.restart / 2;
}

SolvedRows::SolvedRows(Ranking& ranking)
    : context_(ranking.context),
      ranking_(ranking),
      goal_(context_.options, std::min(context_.options.top, ranking.factors.eligible()) ==
                                  context_.graph.facts().vertices),
      setting_(context_.layouts, context_.options.restart, goal_.relative_error, goal_.stops_early),
      most_read_(most_read(context_)),
      cohort_(ranking, nullptr) {}

Footprint SolvedRows::footprint(const GraphShare& share, const PprOptions& options,
                                std::uint64_t rows) {
  const SolverGoal goal(options, options.top >= share.graph.vertices && !options.eligible);
  const bool floats =
      goal.stops_early && SolverSetting::floats_suffice(options.restart, goal.relative_error);
  const std::uint64_t slots = share.vertices + Ghosts::expected_count(share, Direction::kIn);
  const auto bytes = [&](std::size_t width, bool in_floats) {
    return batch_bytes(width, in_floats, slots, share.vertices, options.top);
  };
  const std::size_t width =
      *std::ranges::lower_bound(Solver::kWidths, std::min(rows, Solver::kWidths[2]));
  return OutWeights::footprint(share) + Reach::footprint(share) +
         Ghosts::values_footprint(share, Direction::kIn, 0) +
         Footprint{
             .fixed_bytes = bytes(1, floats),
             .optional_bytes = bytes(width, floats) - bytes(1, floats),
             // Extreme weights need doubles, and a hub's row may be copied.
             .reserve_bytes = (share.graph.weighted() ? bytes(1, false) - bytes(1, floats) : 0) +
                              2 * sizeof(VertexNumber) * share.hub_in_edges};
}

std::size_t SolvedRows::widest_batch(double room) const {
  const auto bytes = [&](std::size_t width) {
    return batch_bytes(width, setting_.uses_floats, setting_.in_edges.ghosts.slot_count(),
                       context_.graph.local_count(), most_read_);
  };
  std::size_t widest = 1;
  for (const std::size_t width : Solver::kWidths) {
    if (bytes(width) - bytes(1) <= room) widest = width;
  }
  return context_.graph.comm().min(widest);
}

void SolvedRows::run(std::span<PlannedAttempt> attempts, double room, const OnProgress& progress) {
  // Sources with close ids often lie close together, and then a batch reaches fewer vertices. In a
  // bipartite graph this also keeps the sides apart.
  ids_ = first_seed_ids(context_.graph, *ranking_.starts);
  std::ranges::sort(attempts, {},
                    [&](const auto& one) { return std::pair(ids_[one.row], one.row); });

  const std::size_t widest = widest_batch(room);
  const auto all = static_cast<double>(attempts.size());
  lanes_.clear();
  context_.run.loop([&] {
    if (lanes_.empty()) {
      std::size_t count = std::min(widest, attempts.size());
      while (side_of(attempts[count - 1]) != side_of(attempts.front())) --count;
      start_batch(attempts.first(count));
      attempts = attempts.subspan(count);
    }
    solver_->advance(moving_lanes());
    if (moving_lanes() == 0) judge_batch();
    progress(1 - (attempts.size() + lanes_.size() * (1 - batch_progress())) / all);
    return !lanes_.empty() || !attempts.empty();
  });
}

int SolvedRows::side_of(const PlannedAttempt& attempt) const {
  if (setting_.sides.empty()) return 0;
  return context_.graph.names()->side(ids_[attempt.row]);
}

void SolvedRows::start_batch(std::span<const PlannedAttempt> attempts) {
  const std::size_t width = *std::ranges::lower_bound(Solver::kWidths, attempts.size());
  if (!solver_ || solver_->width() != width) {
    solver_.reset();
    solver_ = Solver::make(setting_, width);
  }
  std::vector<std::span<const Seed>> batch;
  for (const PlannedAttempt& attempt : attempts) {
    batch.push_back((*ranking_.starts)[attempt.row]);
    lanes_.push_back({attempt});
  }
  solver_->start(batch, side_of(attempts.front()));
}

std::uint32_t SolvedRows::moving_lanes() const {
  std::uint32_t moving = 0;
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    const Convergence& lane = solver_->convergence(i);
    const bool due = lanes_[i].due > 0
                         ? lane.passes() >= lanes_[i].due
                         : lane.passes() >= 2 && lane.residual() <= goal_.first_residual;
    if (!lanes_[i].finished && !due) moving |= 1U << i;
  }
  return moving;
}

double SolvedRows::batch_progress() const {
  double least = 0.9;  // until the rows have passed
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    const Convergence& lane = solver_->convergence(i);
    if (lane.residual() <= goal_.first_residual) continue;
    const double left = std::log(goal_.first_residual / lane.residual()) / std::log(lane.rate());
    least = std::min(least, lane.passes() / (lane.passes() + left));
  }
  return least;
}

void SolvedRows::deliver() {
  context_.router.deliver([&](std::uint32_t, Bundle bundle) { cohort_.receive(bundle); });
}

void SolvedRows::run_cohort_until_idle() {
  for (cohort_.count(); !cohort_.awaits_scores() && !cohort_.done(); cohort_.count()) {
    cohort_.advance();
    deliver();
  }
}

void SolvedRows::judge_batch() {
  std::vector<std::size_t> open;  // the lane of each attempt
  std::vector<PlannedAttempt> attempts;
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    if (std::exchange(lanes_[i].finished, true)) continue;
    open.push_back(i);
    attempts.push_back(lanes_[i].attempt);
    attempts.back().effort.final |= solver_->convergence(i).residual() < kSmallestResidual;
  }
  cohort_.begin(attempts, 0);
  run_cohort_until_idle();
  readings_.resize(lanes_.size());
  for (Reading& reading : readings_) reading.needed = 0;
  for (std::size_t i = 0; i < open.size(); ++i) readings_[open[i]].needed = cohort_.needed(i);
  solver_->read(ranking_.factors, !context_.options.tolerance, readings_);
  cohort_.offer([&](std::size_t i) {
    cohort_.attempt(i).visits.recent().swap(readings_[open[i]].visits);
    if (context_.graph.comm().is_root()) {
      Totals& totals = cohort_.attempt(i).totals;
      totals.unsettled = readings_[open[i]].unsettled;
      const double error = solver_->convergence(open[i]).residual() / context_.options.restart;
      totals.overall_error = static_cast<Mass>(std::min(error, 1.0) * kWholeMass);
    }
  });
  deliver();
  run_cohort_until_idle();

  const Buffer<Shortfall> shortfalls = ranking_.take_shortfalls();
  for (const Shortfall& shortfall : shortfalls) {
    const auto lane = std::ranges::find(lanes_, shortfall.attempt.row,
                                        [](const Lane& one) { return one.attempt.row; });
    const Convergence& convergence = solver_->convergence(lane - lanes_.begin());
    lane->finished = false;
    lane->due = convergence.passes() + further_passes(convergence, shortfall.excess);
  }
  if (!shortfalls.empty()) return;
  for (std::size_t i = 0; inspect && i < lanes_.size(); ++i) {
    inspect(lanes_[i].attempt.row, [&](Vertex vertex) { return solver_->score(i, vertex); });
  }
  ranking_.finished.deliver();
  lanes_.clear();
}

}  // namespace graphbsp::ppr
