#include "graphbsp/core/checksum.hpp"

#include <algorithm>
#include <cstring>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/random.hpp"

namespace graphbsp {

// The sum of each 32-bit word of the file times an odd key of its position. A word is the sum of
// its shifted bytes, which is why a cut may even fall inside one.
std::uint64_t checksum_at(std::uint64_t offset, std::span<const std::byte> bytes) {
  constexpr std::size_t kWord = sizeof(std::uint32_t);
  const auto key = [](std::uint64_t word) {
    const std::uint64_t spread = (word + 1) * kGoldenRatio;
    return (spread ^ spread >> 29) | 1;
  };
  std::uint64_t sum = 0;
  std::size_t i = 0;
  const auto add_bytes_until = [&](std::size_t end) {
    for (; i < end; ++i) {
      const auto byte = static_cast<std::uint64_t>(bytes[i]);
      sum += (byte << 8 * ((offset + i) % kWord)) * key((offset + i) / kWord);
    }
  };
  add_bytes_until(std::min<std::size_t>(bytes.size(), -offset % kWord));
  for (std::uint64_t word = (offset + i) / kWord; i + kWord <= bytes.size(); i += kWord, ++word) {
    std::uint32_t value = 0;
    std::memcpy(&value, &bytes[i], kWord);
    sum += value * key(word);
  }
  add_bytes_until(bytes.size());
  return sum;
}

std::uint64_t checksum_share(const File& file, std::uint64_t offset, std::uint64_t bytes, int part,
                             int parts) {
  const std::uint64_t end = offset + share_begin(bytes, part + 1, parts);
  Buffer<std::byte> slice;
  std::uint64_t sum = 0;
  for (offset += share_begin(bytes, part, parts); offset < end; offset += slice.size()) {
    slice.resize(std::min<std::uint64_t>(end - offset, 256 * kKiB));
    file.read(offset, slice);
    sum += checksum_at(offset, slice);
  }
  return sum;
}

}  // namespace graphbsp
