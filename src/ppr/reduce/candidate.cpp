#include "src/ppr/reduce/candidate.hpp"

#include <bit>

namespace graphbsp::ppr {

void CandidateSorter::sort(Buffer<Candidate>& candidates, std::size_t most) {
  // From the top, a key has the score inverted (32 bits), the id (64) and the place (32). The bits
  // of floats that are not negative compare as the floats do.
  keys_.resize(candidates.size());
  for (std::size_t place = 0; place < candidates.size(); ++place) {
    const std::uint64_t falling = ~std::bit_cast<std::uint32_t>(candidates[place].score);
    const auto id = static_cast<std::uint64_t>(raw(candidates[place].id));
    keys_[place] = {.low = id << 32 | place, .high = falling << 32 | id >> 32};
  }
  sort_keys(keys_);
  unsorted_.clear();
  unsorted_.append(candidates);
  candidates.resize(std::min(most, candidates.size()));
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    candidates[i] = unsorted_[static_cast<std::uint32_t>(keys_[i].low)];
  }
}

}  // namespace graphbsp::ppr
