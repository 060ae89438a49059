#include "src/walk/path/exact_hop.hpp"

#include <algorithm>
#include <limits>
#include <optional>

namespace graphbsp::path {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A draw in proportion to amounts. `list_choices(add)` calls `add(target, amount)` for each
/// choice, the same way each time, and may stop once that returns false.
template <class ListChoices>
class Lottery {
 public:
  explicit Lottery(ListChoices list_choices) : list_choices_(list_choices) {
    run_to(kInfinity, total_);
  }

  double total() const { return total_; }
  /// The first choice at which the running sum exceeds `goal`, or the last that counts.
  std::uint32_t winner(double goal) const {
    double sum = 0;
    return run_to(goal, sum);
  }

 private:
  std::uint32_t run_to(double goal, double& sum) const {
    std::uint32_t chosen = 0;
    list_choices_([&](std::uint32_t target, Weight weight, double bias) {
      sum += weight * bias;
      if (weight > 0) chosen = target;
      return sum <= goal;
    });
    return chosen;
  }

  ListChoices list_choices_;
  double total_ = 0;
};

std::uint32_t scan(const ExactHop& hop, std::span<const std::uint32_t> targets, auto weight_of) {
  const Lottery lottery([&](auto add) {
    auto near = hop.near.begin();
    for (std::size_t edge = 0; edge < targets.size(); ++edge) {
      const std::uint32_t target = targets[edge];
      if (near != hop.near.end() && *near < target)
        near = std::lower_bound(near, hop.near.end(), target);
      const bool is_near = near != hop.near.end() && *near == target;
      const double bias = target == hop.previous ? hop.bias.back
                          : is_near              ? hop.bias.near
                                                 : hop.bias.far;
      if (!add(target, weight_of(edge), bias)) return;
    }
  });
  return lottery.winner(unit_interval(hop.bits) * lottery.total());
}

/// An edge that leads far, in proportion to weight. Nothing if as many tries as the row has edges
/// find none.
std::optional<std::uint32_t> pick_far(const ExactHop& hop, const SamplerBlock& block,
                                      std::uint32_t row) {
  for (std::uint32_t attempt = 0; attempt < block.degree(row); ++attempt) {
    const Pick pick = block.choose(row, random_bits(hop.bits, attempt) >> 32);
    const std::uint32_t target =
        block.cells != nullptr ? block.target<true>(pick) : block.target<false>(pick);
    if (target != hop.previous && !std::ranges::binary_search(hop.near, target)) return target;
  }
  return std::nullopt;
}

}  // namespace

std::uint32_t hop_by_scan(const ExactHop& hop, const FetchedRows::Row& edges) {
  return scan(hop, edges.neighbors, [&](std::size_t edge) { return edges.weight(edge); });
}

std::uint32_t hop_from_row(const ExactHop& hop, const SamplerBlock& block, std::uint32_t row,
                           double out_weight) {
  const std::span<const std::uint32_t> targets = block.neighbors_of(row);
  const auto weight_of = [&](std::size_t edge) { return block.weight(block.begin(row) + edge); };
  if (!is_much_longer(targets.size(), hop.near.size())) return scan(hop, targets, weight_of);

  const auto list_close = [&](auto add) {
    const auto list_edges_to = [&](std::uint32_t target, double bias) {
      for (std::size_t edge = std::ranges::lower_bound(targets, target) - targets.begin();
           edge < targets.size() && targets[edge] == target; ++edge) {
        if (!add(target, weight_of(edge), bias)) return false;
      }
      return true;
    };
    if (!list_edges_to(hop.previous, hop.bias.back)) return;
    for (std::size_t i = 0; i < hop.near.size(); ++i) {
      const bool listed = hop.near[i] == hop.previous || (i > 0 && hop.near[i] == hop.near[i - 1]);
      if (!listed && !list_edges_to(hop.near[i], hop.bias.near)) return;
    }
  };
  const Lottery close(list_close);
  double far_weight = out_weight;
  list_close([&](std::uint32_t, Weight weight, double) {
    far_weight -= weight;
    return true;
  });
  const double total = close.total() + std::max(0.0, far_weight) * hop.bias.far;
  // `far_weight` is a difference, and suffers cancellation if the edges that lead back or near have
  // nearly all the weight.
  constexpr double kReliableShare = 1e-3;
  if (total < kReliableShare * out_weight * hop.bias.far) return scan(hop, targets, weight_of);

  const double goal = unit_interval(hop.bits) * total;
  if (goal < close.total()) return close.winner(goal);
  if (const auto far = pick_far(hop, block, row)) return *far;
  return scan({hop.previous, hop.near, {.back = 0, .near = 0, .far = 1}, mix(hop.bits)}, targets,
              weight_of);
}

}  // namespace graphbsp::path
