// One rank's part of a distributed graph: its vertices, their ids and their out-edges.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/ids.hpp"
#include "graphbsp/graph/adjacency.hpp"
#include "graphbsp/graph/layouts.hpp"
#include "graphbsp/graph/placement.hpp"
#include "graphbsp/graph/share.hpp"

namespace graphbsp {

class Names;

/// Decides where the edges are kept, or throws if the job cannot run. Called on every rank.
using ChooseResidence = std::function<Residence(const GraphSizes&)>;

/// Users' ids by slot, in 4 bytes each where they all fit.
struct IdArray {
  Buffer<std::uint32_t> low;
  Buffer<std::uint32_t> high;  // may be empty

  VertexId operator[](std::size_t slot) const {
    return VertexId{high.empty() ? low[slot] : std::int64_t{high[slot]} << 32 | low[slot]};
  }
};

class Graph;

/// The in-edges that a prepared graph has. They are read only once a job asks for them, through
/// partition/in_edges.hpp. Both calls are collective.
class StoredInEdges {
 public:
  /// What `read` holds for a while: a table by shard, the degrees, and windows of the file.
  static std::uint64_t reading_bytes(const GraphShare& share);

  virtual ~StoredInEdges() = default;
  virtual Adjacency read(const Graph& graph, bool with_weights, Residence residence) const = 0;
  /// By slot. Nothing where the file's count repeated edges that the graph has merged.
  virtual std::optional<Buffer<std::uint32_t>> degrees(const Graph& graph) const = 0;
};

class Graph {
 public:
  /// Row v of `out_edges` holds the internal numbers of the targets of slot v.
  Graph(Communicator& comm, GraphFacts facts, Placement placement, IdArray ids, Adjacency out_edges,
        std::shared_ptr<const Names> names, std::shared_ptr<const StoredInEdges> in_edges = nullptr)
      : comm_(&comm),
        facts_(facts),
        placement_(std::move(placement)),
        first_(placement_.numbers().begin(comm.rank())),
        ids_(std::move(ids)),
        out_edges_(std::move(out_edges)),
        names_(std::move(names)),
        stored_in_edges_(std::move(in_edges)) {
    facts_.in_edges_stored = stored_in_edges_ != nullptr;
  }

  /// Its ids, names and out-edges.
  static Footprint footprint(const GraphShare& share);

  Communicator& comm() const { return *comm_; }
  const GraphFacts& facts() const { return facts_; }
  const Placement& placement() const { return placement_; }
  const IdArray& ids() const { return ids_; }
  const Adjacency& out_edges() const { return out_edges_; }
  Layouts& layouts() const { return layouts_; }
  /// Null where the ids are the user's numbers.
  const Names* names() const { return names_.get(); }
  /// Null unless `facts().in_edges_stored`.
  const StoredInEdges* stored_in_edges() const { return stored_in_edges_.get(); }

  /// Slots run from 0 to this count, in the order of their internal numbers.
  std::uint32_t local_count() const { return out_edges_.row_count(); }
  std::uint32_t first_number() const { return first_; }
  bool owns(VertexNumber number) const { return raw(number) - first_ < local_count(); }
  Vertex local(VertexNumber number) const { return Vertex{raw(number) - first_}; }
  VertexNumber number(Vertex vertex) const { return VertexNumber{raw(vertex) + first_}; }
  VertexId id(Vertex vertex) const { return ids_[raw(vertex)]; }
  std::uint32_t out_degree(Vertex vertex) const { return out_edges_.degree(raw(vertex)); }

  /// The slot of `id`, if this rank has that vertex.
  std::optional<Vertex> find(VertexId id) const;

  /// While the graph is loaded, before anything refers to its edges.
  void replace_edges(const GraphFacts& facts, Adjacency out_edges) {
    facts_ = facts;
    out_edges_ = std::move(out_edges);
  }

 private:
  Communicator* comm_;
  GraphFacts facts_;
  Placement placement_;
  std::uint32_t first_;
  IdArray ids_;
  Adjacency out_edges_;
  std::shared_ptr<const Names> names_;
  std::shared_ptr<const StoredInEdges> stored_in_edges_;
  mutable Layouts layouts_;
};

}  // namespace graphbsp
