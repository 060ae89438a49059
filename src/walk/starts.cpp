#include "graphbsp/walk/starts.hpp"

#include <algorithm>
#include <tuple>

namespace graphbsp {

void Starts::add(std::span<const Seed> seeds) {
  const std::size_t first = seeds_.size();
  double largest = 0;
  for (const Seed& seed : seeds) {
    if (seed.share > 0) seeds_.push_back(seed);
    largest = std::max(largest, seed.share);
  }
  // Sorted, the sums do not depend on the order in which the seeds were given.
  const std::span<Seed> added = seeds_.span().subspan(first);
  std::sort(added.begin(), added.end(), [](const Seed& a, const Seed& b) {
    return std::tie(a.vertex, a.share) < std::tie(b.vertex, b.share);
  });
  double total = 0;
  std::size_t distinct = 0;
  for (const Seed seed : added) {
    if (distinct == 0 || added[distinct - 1].vertex != seed.vertex) {
      added[distinct++] = {seed.vertex, 0};
    }
    added[distinct - 1].share += seed.share / largest;
    total += seed.share / largest;
  }
  for (Seed& seed : added.first(distinct)) seed.share /= total;
  seeds_.resize(first + distinct);
  first_.push_back(seeds_.size());
}

}  // namespace graphbsp
