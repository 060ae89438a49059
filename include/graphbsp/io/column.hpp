// A value for each vertex, on its way to a result.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>

#include "graphbsp/core/ids.hpp"

namespace graphbsp {

/// Values are doubles, floats, integers (stored as int64), VertexIds or VertexNumbers. The last two
/// are stored as ids and printed as names; kNoId and kNoNumber become -1.
struct Column {
  enum class Kind { kInteger, kFloat32, kFloat64, kId, kNumber };

  /// From a function of the local vertex, which many threads may call.
  template <std::invocable<Vertex> ValueOf>
  Column(std::string dataset, ValueOf value_of)
      : name(std::move(dataset)),
        kind(kind_of<std::decay_t<std::invoke_result_t<ValueOf, Vertex>>>()),
        fetch([value_of](std::span<const Vertex> vertices, std::uint64_t* bits) {
          for (const Vertex vertex : vertices) *bits++ = bits_of(value_of(vertex));
        }) {}

  /// From a container whose `data()` is indexed by local slot.
  template <class Array>
    requires requires(const Array& values) { values.data(); }
  Column(std::string dataset, const Array& values)
      : Column(std::move(dataset), [data = values.data()](Vertex v) { return data[raw(v)]; }) {}

  using FetchRows = std::function<void(std::span<const Vertex>, float* rows)>;
  /// A row of `width` floats for each vertex, as one dataset of two dimensions. One thread calls
  /// `fetch_rows`, each time for all of this rank's vertices within a range of ids, in any order.
  Column(std::string dataset, std::size_t width, FetchRows fetch_rows)
      : name(std::move(dataset)),
        kind(Kind::kFloat32),
        width(width),
        fetch_rows(std::move(fetch_rows)) {}

  /// Leaves the column out of text results.
  Column hdf5_only() && {
    in_text = false;
    return std::move(*this);
  }

  bool holds_ids() const { return kind == Kind::kId || kind == Kind::kNumber; }

  std::string name;
  Kind kind;
  std::function<void(std::span<const Vertex>, std::uint64_t* bits)> fetch;
  std::size_t width = 0;  // 0 where a vertex has a single value, which `fetch` gives
  FetchRows fetch_rows;
  bool in_text = true;

 private:
  template <class T>
  static constexpr Kind kind_of() {
    if constexpr (std::same_as<T, VertexId>) return Kind::kId;
    if constexpr (std::same_as<T, VertexNumber>) return Kind::kNumber;
    if constexpr (std::same_as<T, float>) return Kind::kFloat32;
    return std::same_as<T, double> ? Kind::kFloat64 : Kind::kInteger;
  }

  template <class T>
  static std::uint64_t bits_of(T value) {
    static_assert(!std::same_as<T, Vertex>, "a slot means nothing outside its rank");
    if constexpr (std::same_as<T, float>) {
      return std::bit_cast<std::uint32_t>(value);
    } else if constexpr (std::same_as<T, double>) {
      return std::bit_cast<std::uint64_t>(value);
    } else {
      return static_cast<std::uint64_t>(value);
    }
  }
};

}  // namespace graphbsp
