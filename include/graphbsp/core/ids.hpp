// The three ways to name a vertex. They are distinct types, so that mixing them up does not
// compile.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace graphbsp {

/// The user's own id, 0 to 2^63 - 1. Where vertices have names, the name's place in byte order.
enum class VertexId : std::int64_t {};

/// The internal number, 0 to vertices - 1. It depends on the graph alone, not on the rank count.
enum class VertexNumber : std::uint32_t {};

/// A slot among the vertices that this rank owns.
enum class Vertex : std::uint32_t {};

using Weight = double;

inline constexpr VertexId kNoId{-1};
inline constexpr VertexNumber kNoNumber{UINT32_MAX};
inline constexpr std::uint64_t kMaxVertices = UINT32_MAX - 1;

template <class Id>
  requires std::is_enum_v<Id>
constexpr auto raw(Id id) {
  return std::to_underlying(id);
}

}  // namespace graphbsp
