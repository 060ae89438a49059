// What a superstep loop needs to go on from where it stopped, on any number of ranks.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "graphbsp/core/ids.hpp"

namespace graphbsp {

template <class T>
std::string to_bytes(const T& value);
template <class T>
void from_bytes(std::string bytes, T& value);

/// Refers to a job's own variables, which must outlive the loop. Parts are told apart by their
/// order. Nothing in them may depend on the rank count: store VertexNumbers, never slots.
struct State {
  struct Array {
    std::function<std::byte*()> data;
    std::size_t element_bytes;
  };
  struct Variable {
    std::function<std::string(Vertex)> save;
    std::function<void(Vertex, std::string)> load;
  };
  struct Value {
    std::function<std::string()> save;
    std::function<void(std::string)> load;
  };

  /// Containers whose `data()` begins with a plain record for each local vertex. They are asked
  /// anew at each checkpoint, so swapping or growing them is fine.
  template <class... Containers>
  State& per_vertex(Containers&... containers) {
    static_assert((std::is_trivially_copyable_v<std::decay_t<decltype(*containers.data())>> && ...),
                  "use per_vertex_bytes for records that are not plain");
    (arrays.push_back({[&containers] { return reinterpret_cast<std::byte*>(containers.data()); },
                       sizeof(*containers.data())}),
     ...);
    return *this;
  }

  /// Any bytes for each local vertex. Both are called for every slot, in rising order.
  State& per_vertex_bytes(std::function<std::string(Vertex)> save,
                          std::function<void(Vertex, std::string)> load) {
    variables.push_back({std::move(save), std::move(load)});
    return *this;
  }

  /// Values that are the same on every rank. For those that are not plain records, include
  /// graphbsp/core/serialize.hpp.
  template <class... Ts>
  State& replicated(Ts&... each) {
    (values.push_back(value_of(each)), ...);
    return *this;
  }

  /// Called on every rank, so they may communicate: to put state into the parts above, to drop
  /// what was made only for saving, to make room for what is restored, and to rebuild from it.
  std::vector<std::function<void()>> before_save;
  std::vector<std::function<void()>> after_save;
  std::vector<std::function<void()>> before_restore;
  std::vector<std::function<void()>> after_restore;

  std::vector<Array> arrays;
  std::vector<Variable> variables;
  std::vector<Value> values;

 private:
  template <class T>
  static Value value_of(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      return {[&value] { return std::string(reinterpret_cast<const char*>(&value), sizeof(T)); },
              [&value](const std::string& bytes) {
                bytes.copy(reinterpret_cast<char*>(&value), sizeof(T));
              }};
    } else {
      return {[&value] { return to_bytes(value); },
              [&value](std::string bytes) { from_bytes(std::move(bytes), value); }};
    }
  }
};

}  // namespace graphbsp
