#include "src/ppr/reduce/factors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/error.hpp"
#include "src/ppr/effort/promise.hpp"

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

Factors::Factors(VertexEngine& layouts, const PprOptions& options)
    : eligible_(layouts.graph().facts().vertices) {
  if (options.normalize == 0 && !options.eligible) return;
  const PhaseScope preparing(Phase::kPrepare);
  const Graph& graph = layouts.graph();
  by_slot_.assign(graph.local_count(), 1);
  for (std::uint32_t slot = 0; options.eligible && slot < by_slot_.size(); ++slot) {
    by_slot_[slot] = options.eligible(Vertex{slot}) ? 1 : 0;
  }
  eligible_ = graph.comm().sum(std::count(by_slot_.begin(), by_slot_.end(), 1));
  if (options.normalize == 0) return;
  if (!options.fixed_effort()) least_score_ = kNegligibleScore;

  const Adjacency& in_edges =
      graph.facts().undirected ? graph.out_edges() : layouts.neighbors(Direction::kIn, true).rows;
  float largest = 1 / kMaxFactor;
  in_edges.for_each_block([&](const EdgeBlock& block) {
    for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
      const double degree = block.total_weight(row);
      if (degree == 0 || by_slot_[row] == 0) continue;
      by_slot_[row] = factor_for(degree, options.normalize);
      largest = std::max(largest, by_slot_[row]);
    }
  });
  // The bits of positive floats compare as the floats do.
  const auto bits = graph.comm().max(std::bit_cast<std::uint32_t>(largest));
  largest_ = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

}  // namespace graphbsp::ppr
