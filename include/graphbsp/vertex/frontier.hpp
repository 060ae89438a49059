// The vertices that are awake. Work on it costs time in proportion to its size, not the graph's.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "graphbsp/checkpoint/state.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

enum class Order { kAny, kRising };
void sort_vertices(std::span<Vertex> vertices);

/// Makes a set of vertices part of a checkpoint. To restore it, `refill` gets this rank's members.
void keep_members_in(State& state, const Graph& graph, const Bitset& members,
                     std::function<void(const Bitset&)> refill);

class Frontier {
 public:
  /// Over all ranks.
  struct Size {
    std::uint64_t vertices = 0;
    std::uint64_t edges = 0;  // that leave them
  };

  explicit Frontier(const Graph& graph) : graph_(graph), members_(graph.local_count()) {}

  static Footprint footprint(const GraphShare& share) {
    return {share.vertices / 8 + share.vertices / 64 * thread_count()};
  }

  /// Safe inside `for_each_vertex` for the vertex that it gives.
  void add(Vertex vertex) { add_to(thread_index(), vertex); }
  bool contains(Vertex vertex) const { return members_.test(raw(vertex)); }
  const Bitset& members() const { return members_; }

  /// Collective.
  Size size(bool count_edges = true) const;
  /// Moves this rank's members to `vertices`.
  void take(Buffer<Vertex>& vertices, Order order);
  void clear();
  void keep_in(State& state);

  /// Members are listed in parts, as many as there are threads. Threads may add to and take from
  /// separate parts at once, if those parts' vertices lie in separate runs of 64 slots.
  void add_to(std::size_t part, Vertex vertex) {
    if (contains(vertex)) return;
    members_.set(raw(vertex));
    if (parts_[part].count++ < list_limit()) parts_[part].list.push_back(vertex);
  }
  /// What `take_part` would give; nothing if the part has too many to list.
  std::optional<std::span<const Vertex>> waiting_in(std::size_t part) const {
    if (parts_[part].count > list_limit()) return std::nullopt;
    return parts_[part].list.span();
  }
  void take_part(std::size_t part, Buffer<Vertex>& vertices);

 private:
  struct Part {
    Buffer<Vertex> list;  // incomplete past list_limit()
    std::uint64_t count = 0;
  };

  std::size_t local_count() const;
  /// With more members than this, scanning the bits is as cheap as a list, and gives them in order.
  std::size_t list_limit() const { return members_.words().size() / 4; }

  const Graph& graph_;
  Bitset members_;
  PerThread<Part> parts_;
};

}  // namespace graphbsp
