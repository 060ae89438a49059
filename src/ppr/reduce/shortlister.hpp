// Picks an attempt's best vertices on this rank, after filters and normalising.
#pragma once

#include <span>

#include "src/ppr/context.hpp"
#include "src/ppr/reduce/candidate.hpp"
#include "src/ppr/reduce/factors.hpp"

namespace graphbsp::ppr {

class Refiner;

class Shortlister {
 public:
  Shortlister(const Graph& graph, const Factors& factors) : graph_(graph), factors_(factors) {}

  /// The best `count`, in order, until the thread's next call. `visits` has each vertex once, and
  /// `excluded` is sorted. With a refiner, those that are worth refining are marked.
  std::span<const Candidate> pick(std::span<const Visit> visits,
                                  std::span<const VertexNumber> excluded, std::size_t count,
                                  const Effort& effort, const Refiner* refiner);
  void release(std::size_t thread) { spaces_[thread] = {}; }

 private:
  struct Space {
    Buffer<Visit> scaled;
    Buffer<Visit> leaders;
    Buffer<std::uint32_t> sample;
    Buffer<Candidate> best;
    CandidateSorter sorter;
  };

  std::span<const Visit> scale(std::span<const Visit> visits, const Effort& effort,
                               Space& space) const;
  /// Leaves the best `needed` and their ties in `space.leaders`.
  static void find_leaders(std::span<const Visit> visits, std::size_t needed, Space& space);

  const Graph& graph_;
  const Factors& factors_;
  PerThread<Space> spaces_;
};

}  // namespace graphbsp::ppr
