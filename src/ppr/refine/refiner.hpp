// One exact step for a source's candidates: in place of its own noisy count, a candidate gets what
// flows into it from every visited vertex. Each rank adds up the edges that it owns.
//
// Those edges can be found from either end, with the same bits. The refiner takes the cheaper way.
#pragma once

#include <span>

#include "src/ppr/context.hpp"
#include "src/ppr/in_degrees.hpp"
#include "src/ppr/refine/in_edge_search.hpp"
#include "src/ppr/refine/out_edge_scan.hpp"

namespace graphbsp::ppr {

class Refiner {
 public:
  explicit Refiner(Context& context) : context_(context) {}

  /// Of so many rows. 0 is an unknown number, which counts as very many.
  static Work expected_work(const Effort& first, std::uint64_t rows) {
    return Work::of(first) * static_cast<double>(rows > 0 ? rows : UINT64_MAX);
  }
  /// Whether that work is expected to pay for an index of the edges by target.
  static bool plans_index(const GraphShare& share, const Work& work);
  /// Beside that index and the in-degrees.
  static Footprint footprint(const GraphShare& share) { return InEdgeSearch::footprint(share); }

  /// Collective; call it before the first attempt, and then now and again. `hops_done` are those of
  /// all attempts that it has served.
  void prepare(double hops_done, const Work& to_come);
  /// Collective. Uses the index from here on, whatever it costs.
  void use_index();

  /// False for a hub whose many in-edges would cost much and improve its count little.
  static bool worth_refining(std::uint32_t in_degree, double mass, const Effort& effort) {
    constexpr double kMostPerWalk = 256;  // in-edges times visits
    return in_degree * mass <= kMostPerWalk * effort.start_mass();
  }
  const InDegrees& in_degrees() const { return *in_degrees_; }

  /// This rank's part of what flows into each candidate, until the thread's next call. `visits` has
  /// each vertex once.
  std::span<const VisitSum> sum_inflows(std::span<const Visit> visits,
                                        std::span<const VertexNumber> candidates);
  void release(std::size_t thread) { spaces_[thread] = {}; }

 private:
  struct Space {
    OutEdgeScan scan;
    InEdgeSearch search;
    Buffer<VisitSum> inflows;
  };

  Context& context_;
  const InDegrees* in_degrees_ = nullptr;
  const TargetIndex* index_ = nullptr;  // null while the out-edges are scanned
  memory::Grant tables_;                // for each thread's search
  PerThread<std::uint64_t> edges_scanned_;
  PerThread<Space> spaces_;
};

}  // namespace graphbsp::ppr
