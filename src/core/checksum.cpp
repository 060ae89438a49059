#include "src/core/checksum.hpp"

#include <algorithm>
#include <cstring>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/random.hpp"
#include "graphbsp/core/vectors.hpp"

namespace graphbsp {

// The checksum is the sum of each 32-bit word of the file times an odd hash of its position. That
// is linear in the word's bytes, so a piece may begin or end inside a word.
std::uint64_t checksum_at(std::uint64_t offset, std::span<const std::byte> bytes) {
  constexpr std::size_t kWord = sizeof(std::uint32_t);
  const auto spread_of = [](std::uint64_t word) { return (word + 1) * kGoldenRatio; };
  const auto key = [](std::uint64_t spread) { return (spread ^ spread >> 29) | 1; };
  std::uint64_t sum = 0;
  std::size_t i = 0;
  const auto add_bytes_until = [&](std::size_t end) {
    for (; i < end; ++i) {
      const auto byte = static_cast<std::uint64_t>(bytes[i]);
      sum += (byte << 8 * ((offset + i) % kWord)) * key(spread_of((offset + i) / kWord));
    }
  };
  add_bytes_until(std::min<std::size_t>(bytes.size(), -offset % kWord));
  const std::size_t words = (bytes.size() - i) / kWord;
  with_wide_vectors([&] {
    const std::byte* const first = bytes.data() + i;
    std::uint64_t spread = spread_of((offset + i) / kWord);
    std::uint64_t words_sum = 0;
    for (std::size_t word = 0; word < words; ++word, spread += kGoldenRatio) {
      std::uint32_t value = 0;
      std::memcpy(&value, first + word * kWord, kWord);
      words_sum += value * key(spread);
    }
    sum += words_sum;
  });
  i += words * kWord;
  add_bytes_until(bytes.size());
  return sum;
}

std::uint64_t checksum_share(const File& file, std::uint64_t offset, std::uint64_t bytes, int part,
                             int parts) {
  std::uint64_t sum = 0;
  file.read_slices(
      offset + share_begin(bytes, part, parts), offset + share_begin(bytes, part + 1, parts),
      [&](std::uint64_t at, std::span<const std::byte> slice) { sum += checksum_at(at, slice); });
  return sum;
}

}  // namespace graphbsp
