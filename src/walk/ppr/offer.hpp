// A vertex that a rank puts forward for a source's top K. As a sort key, the best comes first.
#pragma once

#include <bit>
#include <cstdint>

#include "graphbsp/core/ids.hpp"
#include "graphbsp/core/sort.hpp"

namespace graphbsp::ppr {

/// From the top: the value inverted (32 bits), the id (63), whether to refine (1), the number (32).
using Offer = WideKey;

inline Offer make_offer(float value, VertexId id, std::uint32_t vertex, bool refine) {
  const std::uint64_t tie = static_cast<std::uint64_t>(raw(id)) << 1 | (refine ? 1 : 0);
  return {tie << 32 | vertex,
          std::uint64_t{~std::bit_cast<std::uint32_t>(value)} << 32 | tie >> 32};
}

inline float value_of(const Offer& offer) {
  return std::bit_cast<float>(~static_cast<std::uint32_t>(offer.high >> 32));
}
inline VertexId id_of(const Offer& offer) {
  return static_cast<VertexId>((offer.high << 32 | offer.low >> 32) >> 1);
}
inline bool wants_refining(const Offer& offer) { return (offer.low >> 32 & 1) != 0; }
inline std::uint32_t vertex_of(const Offer& offer) { return static_cast<std::uint32_t>(offer.low); }

inline Offer with_value(const Offer& offer, float value) {
  return make_offer(value, id_of(offer), vertex_of(offer), false);
}
inline bool better(const Offer& a, const Offer& b) {
  return a.high != b.high ? a.high < b.high : a.low < b.low;
}

/// Writes the first `top` of `ranked`, padded.
inline void fill_row(std::span<const Offer> ranked, std::size_t top, VertexId* vertices,
                     float* scores) {
  for (std::size_t i = 0; i < top; ++i) {
    vertices[i] = i < ranked.size() ? id_of(ranked[i]) : kNoId;
    scores[i] = i < ranked.size() ? value_of(ranked[i]) : 0;
  }
}

}  // namespace graphbsp::ppr
