// The one record of the PPR engine: a vertex's internal number in the high half of 64 bits, and in
// the low half a mass or a walker's tag. Sorting words sorts them by vertex.
#pragma once

#include <bit>
#include <cstdint>

namespace graphbsp::ppr {

using Word = std::uint64_t;

/// Masses travel as floats and are summed as integers, so that no sum depends on its order.
using Mass = std::int64_t;
/// A start has at most 2^kStartMassBits, which leaves room for 2^17 visits a walk.
inline constexpr int kStartMassBits = 46;

constexpr Word make_word(std::uint32_t high, std::uint32_t low) { return Word{high} << 32 | low; }
constexpr Word make_visit(std::uint32_t vertex, float mass) {
  return make_word(vertex, std::bit_cast<std::uint32_t>(mass));
}
constexpr std::uint32_t vertex_of(Word word) { return word >> 32; }
constexpr std::uint32_t low_of(Word word) { return static_cast<std::uint32_t>(word); }
constexpr float mass_of(Word word) { return std::bit_cast<float>(low_of(word)); }

}  // namespace graphbsp::ppr
