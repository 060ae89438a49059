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

}  // namespace graphbsp::ppr
