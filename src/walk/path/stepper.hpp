// Moves a window's walks from their sources to their ends.
#pragma once

#include <memory>

#include "src/walk/edge_sampler.hpp"
#include "src/walk/path/window.hpp"

namespace graphbsp::path {

inline constexpr std::uint64_t kPlainHopKind = 0;

class Stepper {
 public:
  virtual ~Stepper() = default;
  /// Collective.
  virtual void walk(Buffer<Walker> walkers) = 0;
};

/// For walks with no memory of their previous vertex. `in` may be null if no hop goes that way.
std::unique_ptr<Stepper> make_plain_stepper(Run& run, Window& window, const WalkRules& rules,
                                            const EdgeSampler& out, const EdgeSampler* in);

/// The memory for linking the edges, or 0 where that would not pay for so many hops.
std::uint64_t link_bytes(const GraphFacts& graph, int ranks, double hops);
/// For such walks on one rank, if they keep to unweighted out-edges that are in memory and never
/// end by choice. Null if a recorded value needs over 32 bits.
std::unique_ptr<Stepper> make_lone_stepper(Run& run, Window& window, const WalkRules& rules,
                                           const EdgeSampler& out, bool links);

/// `in` may be null if the bias is the same for near and far vertices.
std::unique_ptr<Stepper> make_biased_stepper(Run& run, Window& window, const WalkRules& rules,
                                             const EdgeSampler& out, const EdgeSampler* in);

}  // namespace graphbsp::path
