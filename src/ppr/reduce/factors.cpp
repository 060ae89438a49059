#include "src/ppr/reduce/factors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <mutex>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/partition/in_edges.hpp"
#include "src/ppr/effort/promise.hpp"
#include "src/ppr/in_degrees.hpp"

namespace graphbsp::ppr {
namespace {

/// Beyond this, a mass times its factor would leave the range of a float.
constexpr double kMaxFactor = 1e18;

float factor_for(double degree, double exponent) {
  const double divisor = exponent == 1     ? degree
                         : exponent == 0.5 ? std::sqrt(degree)
                                           : std::pow(degree, exponent);
  if (divisor > kMaxFactor || divisor < 1 / kMaxFactor) {
    throw bad_input(
        "--normalize cannot divide by a degree of {} to the power {}: use a smaller power, or "
        "rescale the weights",
        degree, exponent);
  }
  return static_cast<float>(1 / divisor);
}

}  // namespace

struct Factors::Table {
  Table(const Graph& graph, const PprOptions& options)
      : exponent(options.normalize), filter(options.eligible ? options.eligible_name : "") {
    const PhaseScope preparing(Phase::kPrepare);
    by_slot.assign(graph.local_count(), 1);
    for (std::uint32_t slot = 0; options.eligible && slot < by_slot.size(); ++slot) {
      by_slot[slot] = options.eligible(Vertex{slot}) ? 1 : 0;
    }
    eligible = graph.comm().sum(std::count(by_slot.begin(), by_slot.end(), 1));
    if (exponent != 0) normalize(graph);
  }

  void normalize(const Graph& graph) {
    largest = 1 / kMaxFactor;
    const auto divide = [&](std::uint32_t slot, double degree) {
      if (degree == 0 || by_slot[slot] == 0) return;
      by_slot[slot] = factor_for(degree, exponent);
      largest = std::max(largest, by_slot[slot]);
    };
    if (graph.facts().weighted()) {
      in_edges(graph, true).for_each_block([&](const EdgeBlock& block) {
        for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
          divide(row, block.total_weight(row));
        }
      });
    } else {
      const InDegrees& degrees = InDegrees::of(graph);
      for (std::uint32_t slot = 0; slot < by_slot.size(); ++slot)
        divide(slot, degrees[Vertex{slot}]);
    }
    // The bits of positive floats compare as the floats do.
    const auto bits = graph.comm().max(std::bit_cast<std::uint32_t>(largest));
    largest = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }

  double exponent;
  std::string filter;
  Buffer<float> by_slot;
  std::uint64_t eligible = 0;
  float largest = 1;
};

/// A user who tunes the exponent would otherwise pile up a table for each value tried.
struct Factors::KeptTables {
  static constexpr std::size_t kMost = 3;

  std::shared_ptr<const Table> get(const Graph& graph, const PprOptions& options) {
    const std::lock_guard lock(mutex);
    const std::string_view filter = options.eligible ? options.eligible_name : std::string_view();
    for (const std::shared_ptr<const Table>& table : tables) {
      if (table->exponent == options.normalize && table->filter == filter) return table;
    }
    if (tables.size() == kMost) tables.pop_front();
    return tables.emplace_back(std::make_shared<const Table>(graph, options));
  }

  std::mutex mutex;
  std::deque<std::shared_ptr<const Table>> tables;  // oldest first
};

Factors::Factors(const Graph& graph, const PprOptions& options)
    : eligible_(graph.facts().vertices) {
  if (options.normalize == 0 && !options.eligible) return;
  if (options.eligible && options.eligible_name.empty()) {
    table_ = std::make_shared<const Table>(graph, options);
  } else {
    const auto make = [] { return std::make_unique<KeptTables>(); };
    table_ = graph.layouts().get<std::unique_ptr<KeptTables>>(0, make)->get(graph, options);
  }
  by_slot_ = table_->by_slot.data();
  eligible_ = table_->eligible;
  largest_ = table_->largest;
  if (options.normalize != 0 && !options.fixed_effort()) least_score_ = kNegligibleScore;
}

}  // namespace graphbsp::ppr
