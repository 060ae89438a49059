#include "graphbsp/walk/ppr_precision.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/random.hpp"
#include "src/walk/ppr/exact_rows.hpp"

namespace graphbsp {
namespace {

/// An exact score this close to the Kth, relatively, ties with it.
constexpr double kTie = 1e-4;

/// Each row's error is summed over the ranks in this unit, and capped so that the sum fits.
constexpr double kErrorUnit = 0x1p-24;
constexpr double kLargestError = 1e6;

/// Floyd's sampling without replacement.
std::set<std::uint64_t> sample_rows(std::uint64_t rows, std::uint64_t count, std::uint64_t seed) {
  std::set<std::uint64_t> sample;
  for (std::uint64_t bound = rows - count + 1; bound <= rows; ++bound) {
    if (!sample.insert(below(random_bits(seed, rows, bound), bound)).second)
      sample.insert(bound - 1);
  }
  return sample;
}

struct AllRows {
  AllRows(Communicator& comm, const RankedRows& mine)
      : vertices(all_gather<VertexId>(comm, mine.vertices).records),
        scores(all_gather<float>(comm, mine.scores).records) {}
  Buffer<VertexId> vertices;
  Buffer<float> scores;
};

/// Adds each of the window's rows to `result`, whose figures are still sums.
void compare(Run& run, const PprOptions& options, const SourceWindow& window,
             PprPrecision& result) {
  const Graph& graph = run.graph();
  const std::size_t rows = window.starts.size();
  const std::size_t top = options.top;
  const AllRows estimated(run.comm(), PprEngine(run, options).rank(window.starts));

  PprOptions exactly = options;
  exactly.method = PprMethod::kExact;
  exactly.tolerance = std::min(options.tolerance, PprOptions().tolerance);
  ppr::Context context(run, exactly);
  ppr::Ranking ranking(context, nullptr);
  ppr::ExactRows exact(ranking);
  Buffer<double> true_scores(rows * top, 0);  // of the returned vertices that this rank owns
  exact.inspect = [&](std::size_t row, const std::function<double(Vertex)>& score) {
    for (std::size_t i = row * top; i < (row + 1) * top; ++i) {
      if (const auto slot = graph.find(estimated.vertices[i])) {
        true_scores[i] = score(*slot) * ranking.shortlister.factor(raw(graph.number(*slot)));
      }
    }
  };
  ranking.finished.begin(rows);
  exact.run(window.starts, [](std::size_t) {});
  const AllRows best(run.comm(), ranking.finished.take());

  result.sources += rows;
  for (std::size_t first = 0; first < rows * top; first += top) {
    const auto count = [&](const AllRows& all) {
      return top - std::count(&all.vertices[first], all.vertices.data() + first + top, kNoId);
    };
    const std::size_t wanted = count(best);
    Votes mine;
    for (std::size_t i = first; i < first + top; ++i) {
      if (true_scores[i] == 0) continue;
      const double error = std::abs(estimated.scores[i] - true_scores[i]) / true_scores[i];
      mine.sum[0] += true_scores[i] >= best.scores[first + top - 1] * (1 - kTie);
      mine.sum[1] += std::llround(std::min(error, kLargestError) / kErrorUnit);
    }
    const Votes all = run.comm().vote(mine);
    result.precision += wanted == 0 ? 1 : std::min(1.0, static_cast<double>(all.sum[0]) / wanted);
    result.score_error += all.sum[1] * kErrorUnit / std::max<std::size_t>(count(estimated), 1);
  }
}

}  // namespace

PprPrecision measure_precision(Run& run, const PprOptions& options, Sources& sources,
                               std::uint64_t sample) {
  PprOptions checked = options;
  checked.top = std::min(options.top, run.graph().facts().vertices);
  const std::uint64_t most_rows =
      run.comm().min(memory::available()) / 4 / (kVerifiedEntryBytes * checked.top) + 1;
  const std::set<std::uint64_t> rows =
      sample_rows(sources.size(), std::min(sample, sources.size()), run.seed());
  PprPrecision result{0, 0, 0};
  for (auto row = rows.begin(); row != rows.end();) {
    SourceWindow window;
    while (row != rows.end() && window.starts.size() < most_rows) sources.append(*row++, 1, window);
    compare(run, checked, window, result);
  }
  result.precision /= result.sources;
  result.score_error /= result.sources;
  return result;
}

}  // namespace graphbsp
