// The graph as a simple undirected one, with each edge kept only at the end of lower degree. Lists
// are then short even where there are hubs, and each triangle or clique is seen from one vertex.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/vertex/engine.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

struct Link {
  VertexNumber vertex;
  std::uint32_t count;
};

/// A header, which has the list's own vertex and its length, and then a Link for each neighbour
/// that is later in the order of degrees, by rising number. A neighbour's `count` is the number of
/// directions, 1 or 2, in which the two have an edge. Lists travel between ranks as they are.
class RankedList {
 public:
  RankedList() = default;
  explicit RankedList(const Link* header) : header_(header) {}

  VertexNumber vertex() const { return header_->vertex; }
  std::span<const Link> links() const { return {header_ + 1, header_->count}; }
  std::span<const Link> with_header() const { return {header_, std::size_t{header_->count} + 1}; }
  const Link* header() const { return header_; }

 private:
  const Link* header_ = nullptr;
};

/// Always in memory. Loops and repeated edges are left out.
class RankedNeighbors {
 public:
  static std::uint64_t bytes(const GraphShare& share);

  /// Collective.
  explicit RankedNeighbors(const Graph& graph);

  /// The number of distinct neighbours, whether or not they are in the vertex's list.
  std::uint32_t degree(Vertex vertex) const { return degrees_[vertex]; }
  const RankedList& operator[](Vertex vertex) const { return lists_[vertex]; }

  /// Prefetches in two stages: the lists of the vertices in `upcoming[0]`, and the pointers to the
  /// lists of those in `upcoming[1]`.
  void prefetch_neighbors(std::span<const RankedList> upcoming) const {
    if (upcoming.size() < 2) return;
    for (const Link& link : upcoming[1].links()) {
      if (graph_.owns(link.vertex)) prefetch(&lists_[graph_.local(link.vertex)]);
    }
    for (const Link& link : upcoming[0].links()) {
      if (!graph_.owns(link.vertex)) continue;
      const Link* const header = lists_[graph_.local(link.vertex)].header();
      for (std::size_t line = 0; line < 3; ++line) {
        prefetch(header + line * kCacheLine / sizeof(Link));
      }
    }
  }

  /// Collective. Shows the list of each of these vertices to every rank that owns a vertex in it,
  /// and returns the lists that this rank is shown. They are valid until the next call.
  std::span<const RankedList> show(std::span<const Vertex> vertices);

 private:
  const Graph& graph_;
  VertexArray<std::uint32_t> degrees_;
  VertexArray<RankedList> lists_;
  PerThread<std::vector<Buffer<Link>>> storage_;
  Outbox<Link> outbox_;
  Inbox<Link> inbox_;
  Buffer<RankedList> shown_;
};

}  // namespace graphbsp
