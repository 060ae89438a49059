// Picks a source's best vertices on this rank, after filters and normalising.
#pragma once

#include <span>

#include "src/walk/ppr/context.hpp"
#include "src/walk/ppr/offer.hpp"
#include "src/walk/ppr/refiner.hpp"

namespace graphbsp::ppr {

class Shortlister {
 public:
  /// Collective. `refiner` may be null.
  Shortlister(const Context& context, const Refiner* refiner);

  bool scales() const { return !factors_.empty(); }
  /// What the mass of a vertex of this rank is multiplied by.
  float factor(std::uint32_t vertex) const {
    return factors_.empty() ? 1 : factors_[vertex - graph_.first_number()];
  }

  /// The best `count`, in order. `scores` has each vertex once; `excluded` is sorted.
  void pick(std::span<const Word> scores, std::span<const Word> excluded, std::size_t count,
            Buffer<Offer>& best);

 private:
  struct Space {
    Buffer<Word> scaled;
    Buffer<Word> leaders;
    Buffer<std::uint32_t> values;
  };

  std::span<const Word> scale(std::span<const Word> scores, Space& space) const;

  const Graph& graph_;
  const Refiner* refiner_;
  Buffer<float> factors_;  // by slot; 0 where a vertex is not eligible; empty if all are 1
  PerThread<Space> spaces_;
};

}  // namespace graphbsp::ppr
