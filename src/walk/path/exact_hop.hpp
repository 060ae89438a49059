// One biased hop, drawn without rejection. It costs about the lesser of the two vertices' degrees.
#pragma once

#include "graphbsp/walk/walks.hpp"
#include "src/walk/edge_sampler.hpp"
#include "src/walk/fetched_rows.hpp"

namespace graphbsp::path {

struct ExactHop {
  std::uint32_t previous;
  std::span<const std::uint32_t> near;  // the previous vertex's out-neighbours
  HopBias bias;
  std::uint64_t bits;  // random
};

/// Weighs each of the present vertex's edges, and returns the target of the one that is drawn.
std::uint32_t hop_by_scan(const ExactHop& hop, const FetchedRows::Row& edges);
/// The same, where the present vertex is `row` of the block. At a hub it looks only for the few
/// edges that lead back or near.
std::uint32_t hop_from_row(const ExactHop& hop, const SamplerBlock& block, std::uint32_t row,
                           double out_weight);

/// Whether a row is worth avoiding in favour of the other.
constexpr bool is_much_longer(std::uint64_t degree, std::uint64_t other) {
  return degree > 4 * other + 64;
}

}  // namespace graphbsp::path
