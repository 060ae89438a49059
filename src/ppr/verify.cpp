#include "src/ppr/verify.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/random.hpp"
#include "src/ppr/effort/ladder.hpp"
#include "src/ppr/solve/solved_rows.hpp"
#include "src/walk/excluded_pairs.hpp"

namespace graphbsp::ppr {
namespace {

/// What every rank holds for each entry of a row while it is compared.
constexpr std::uint64_t kEntryBytes = 56;
/// For the strict precision: an exact score this close to the Kth, relatively, ties with it.
constexpr double kStrictTie = 1e-4;

/// Each row's error is summed over the ranks in this unit, and capped so that the sum fits.
constexpr double kErrorUnit = 0x1p-24;
constexpr double kLargestError = 1e6;

/// Floyd's sampling without replacement.
std::set<std::uint64_t> sample_rows(std::uint64_t rows, std::uint64_t count, std::uint64_t seed) {
  std::set<std::uint64_t> sample;
  for (std::uint64_t bound = rows - count + 1; bound <= rows; ++bound) {
    if (!sample.insert(below(random_bits(seed, rows, bound), bound)).second) {
      sample.insert(bound - 1);
    }
  }
  return sample;
}

// Asks for a precision, not a tolerance. The solver then goes on until even the smallest score that
// counts is accurate, which no fixed L1 tolerance ensures.
PprOptions options_for_verifying(const PprOptions& options) {
  constexpr double kCloserThanAnyPromise = 1 - 1e-6;
  return {.restart = options.restart,
          .top = options.top,
          .precision = kCloserThanAnyPromise,
          .exclude = options.exclude,
          .normalize = options.normalize,
          .eligible = options.eligible,
          .eligible_name = options.eligible_name};
}

struct AllRows {
  AllRows(Communicator& comm, const RankedRows& mine)
      : vertices(all_gather<VertexId>(comm, mine.vertices).records),
        scores(all_gather<float>(comm, mine.scores).records) {}
  Buffer<VertexId> vertices;
  Buffer<float> scores;
};

/// A window's rows, beside the exact ones.
class Comparison {
 public:
  /// Collective.
  Comparison(Run& run, const PprOptions& options, const Starts& starts)
      : graph_(run.graph()),
        top_(options.top),
        tie_bound_(tie_bound(options.precision)),
        given_(run.comm(), PprEngine(run, options, starts.size()).rank(starts)),
        exact_scores_(starts.size() * top_, 0),
        context_(run, options_for_verifying(options)),
        ranking_(context_),
        best_(run.comm(), solve(starts)) {}

  /// Collective. Adds a row's figures to `sums`.
  void add_row(std::size_t row, Verified& sums) const {
    const std::size_t first = row * top_;
    const double least = kNegligibleShare * best_.scores[first];
    const auto counts = [&](Vertex vertex, double score) {
      return score >= least && score >= kNegligibleScore * ranking_.factors[vertex];
    };
    enum { kWanted, kCounting, kReturned, kStrictlyRight, kError, kRight, kFigures };
    std::array<std::uint64_t, kFigures> figures{};
    const double kth = best_.scores[first + top_ - 1];
    for (std::size_t i = first; i < first + top_; ++i) {
      if (const auto vertex = graph_.find(best_.vertices[i])) {
        ++figures[kWanted];
        figures[kCounting] += counts(*vertex, best_.scores[i]);
      }
      const auto vertex = graph_.find(given_.vertices[i]);
      if (!vertex) continue;
      const double exact = exact_scores_[i];
      if (exact == 0) continue;
      figures[kStrictlyRight] += exact >= kth * (1 - kStrictTie);
      if (!counts(*vertex, exact)) continue;
      ++figures[kReturned];
      const double error = std::abs(given_.scores[i] - exact) / exact;
      figures[kError] += std::llround(std::min(error, kLargestError) / kErrorUnit);
      figures[kRight] += exact >= kth * tie_bound_;
    }
    graph_.comm().sum_each(figures);
    const auto share = [&](int part, int whole) {
      return figures[whole] == 0 ? 1 : std::min(1.0, 1.0 * figures[part] / figures[whole]);
    };
    ++sums.sources;
    sums.precision += share(kStrictlyRight, kWanted);
    sums.share += share(kRight, kCounting);
    sums.score_error += figures[kError] * kErrorUnit / std::max(figures[kReturned], 1UL);
  }

 private:
  RankedRows solve(const Starts& starts) {
    SolvedRows solved(ranking_);
    solved.inspect = [&](std::size_t row, const std::function<double(Vertex)>& score) {
      for (std::size_t i = row * top_; i < (row + 1) * top_; ++i) {
        if (const auto vertex = graph_.find(given_.vertices[i])) {
          exact_scores_[i] = score(*vertex) * ranking_.factors[*vertex];
        }
      }
    };
    std::vector<PlannedAttempt> attempts(starts.size());
    for (std::size_t row = 0; row < starts.size(); ++row)
      attempts[row] = {row, Ladder::solver(top_)};
    ranking_.begin(starts);
    const memory::Grant spare(SIZE_MAX);
    solved.run(attempts, static_cast<double>(graph_.comm().min(spare.bytes())), [](double) {});
    return ranking_.finished.take();
  }

  const Graph& graph_;
  std::size_t top_;
  double tie_bound_;
  AllRows given_;
  Buffer<double> exact_scores_;  // of the given vertices that this rank owns
  Context context_;
  Ranking ranking_;
  AllRows best_;
};

}  // namespace

Footprint with_verifying(Footprint engine, const GraphShare& share, const PprOptions& options,
                         std::uint64_t sample) {
  PprOptions exactly = options_for_verifying(options);
  exactly.precision = PprOptions().precision;
  exactly.method = PprMethod::kExact;
  const Footprint solver = PprEngine::footprint(share, exactly, sample);
  // The graph keeps the in-edges, which the engine may have made already.
  engine.fixed_bytes = std::max(engine.fixed_bytes, solver.fixed_bytes) +
                       kEntryBytes * std::min(options.top, share.graph.vertices);
  for (const auto field : {&Footprint::edge_bytes, &Footprint::optional_bytes,
                           &Footprint::sort_bytes, &Footprint::temporary_bytes}) {
    engine.*field = std::max(engine.*field, solver.*field);
  }
  return engine;
}

Verified verify(Run& run, const PprOptions& options, Sources& sources, std::uint64_t sample) {
  PprOptions checked = options;
  checked.top = std::min(options.top, run.graph().facts().vertices);
  const std::uint64_t most_rows =
      run.comm().min(memory::available()) / 4 / (kEntryBytes * checked.top) + 1;
  const std::set<std::uint64_t> rows =
      sample_rows(sources.size(), std::min(sample, sources.size()), run.seed());
  Verified result;
  for (auto row = rows.begin(); row != rows.end();) {
    SourceWindow window;
    while (row != rows.end() && window.starts.size() < most_rows) sources.append(*row++, 1, window);
    if (options.excluded_pairs != nullptr) options.excluded_pairs->apply(window);
    const Comparison comparison(run, checked, window.starts);
    for (std::size_t i = 0; i < window.starts.size(); ++i) comparison.add_row(i, result);
  }
  for (double* sum : {&result.precision, &result.score_error, &result.share}) {
    *sum /= static_cast<double>(result.sources);
  }
  return result;
}

}  // namespace graphbsp::ppr
