#include "src/ppr/solve/reach.hpp"

namespace graphbsp::ppr {

Reach::Reach(VertexEngine& layouts)
    : graph_(layouts.graph()),
      reached_(graph_.local_count()),
      frontier_(graph_),
      spread_(layouts, rule_) {}

void Reach::start(std::span<const std::span<const Seed>> batch) {
  reached_.clear();
  frontier_.clear();
  edges_ = 0;
  complete_ = has_all_ = false;
  for (const std::span<const Seed> seeds : batch) {
    for (const Seed& seed : seeds) {
      if (!graph_.owns(seed.vertex)) continue;
      reached_.set(raw(graph_.local(seed.vertex)));
      frontier_.add(graph_.local(seed.vertex));
    }
  }
}

void Reach::widen() {
  // Following an edge here costs about as much as solving over it.
  constexpr std::uint64_t kWorthFollowing = 4;
  if (complete_) return;
  edges_ += frontier_.size().edges;
  if (edges_ <= graph_.facts().edges / kWorthFollowing) {
    complete_ = !spread_.from(frontier_);
    return;
  }
  complete_ = has_all_ = true;
  const std::uint32_t count = graph_.local_count();
  std::fill_n(reached_.words().begin(), count / 64, UINT64_MAX);
  for (std::uint32_t slot = count / 64 * 64; slot < count; ++slot) reached_.set(slot);
}

std::optional<std::uint64_t> Reach::typical_component() {
  constexpr std::uint64_t kProbes = 8;
  constexpr int kMostSteps = 32;  // a long search would cost too many supersteps
  std::uint64_t edges = 0;
  for (std::uint64_t probe = 0; probe < kProbes; ++probe) {
    // Numbers are in the order of a hash, so these are spread at random.
    const Seed seed{static_cast<VertexNumber>(probe * graph_.facts().vertices / kProbes), 1};
    const std::span<const Seed> seeds(&seed, 1);
    start({&seeds, 1});
    for (int step = 0; step < kMostSteps && !complete_; ++step) widen();
    if (has_all_ || !complete_) return std::nullopt;
    edges += edges_;
  }
  return edges / kProbes;
}

}  // namespace graphbsp::ppr
