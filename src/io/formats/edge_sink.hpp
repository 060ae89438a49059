// Takes edges from one thread's parser, and hands them to the log in batches.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "src/graph/edge_log.hpp"
#include "src/io/names/name_table.hpp"

namespace graphbsp {

/// A `dijkstra` file also says which vertices a search starts from.
enum class Role { kDeclared, kStart };

/// An id with other zeros in front than the rest of its file has.
struct Spelling {
  VertexId id;
  std::uint64_t digits;
  std::uint64_t ends;  // of edges, that are spelled so
};

class EdgeSink {
 public:
  /// With `names`, the log gets provisional numbers, and ids that are numbers are spelled out.
  EdgeSink(EdgeLog& log, NameTable* names, bool bipartite, bool weighted)
      : log_(&log), names_(names), bipartite_(bipartite), weighted_(weighted) {}

  void add(VertexId source, VertexId target, Weight weight) {
    if (names_ != nullptr) [[unlikely]] {
      return spell_out(source, target, weight);
    }
    push({source, target}, weight);
  }
  void add(std::string_view source, std::string_view target, Weight weight);
  /// From the source of the last edge that was added by names.
  void add_next_target(std::string_view target, Weight weight);
  /// An edge for each of the weights, from two columns of ids.
  void add(const std::int64_t* sources, const std::int64_t* targets,
           std::span<const Weight> weights);

  /// A vertex that exists even without an edge.
  void add_vertex(VertexId vertex, int side = 0, Role role = Role::kDeclared);
  void add_vertex(std::string_view vertex, int side = 0, Role role = Role::kDeclared);

  void note_odd_spelling(VertexId id, std::size_t digits) { ++odd_spellings_[{id, digits}]; }
  void append_odd_spellings(Buffer<Spelling>& to) const {
    for (const auto& [key, ends] : odd_spellings_) to.push_back({key.first, key.second, ends});
  }

  void flush();
  /// The vertices that were added with Role::kStart, once flushed.
  std::span<const VertexId> starts() const { return starts_; }

 private:
  void push(Edge edge, Weight weight) {
    edges_[count_] = edge;
    weights_[count_] = weight;
    if (++count_ == EdgeLog::kBatchEdges) flush();
  }
  void push_named(VertexId source, std::string_view target, Weight weight);
  void spell_out(VertexId source, VertexId target, Weight weight);
  VertexId enter(std::string_view name, int side);
  void note(VertexId vertex, Role role);

  EdgeLog* log_;
  NameTable* names_;
  bool bipartite_;
  bool weighted_;

  // Until they are flushed, names stand here as their places in `batch_`.
  Buffer<Edge> edges_{EdgeLog::kBatchEdges};
  Buffer<Weight> weights_{EdgeLog::kBatchEdges};
  std::size_t count_ = 0;
  Buffer<VertexId> vertices_;
  Buffer<VertexId> starts_;
  std::size_t starts_flushed_ = 0;

  std::map<std::pair<VertexId, std::size_t>, std::uint64_t> odd_spellings_;

  NameTable::Batch batch_;
  Buffer<VertexId> numbers_;
  std::string last_source_;  // sorted files repeat it line after line
};

}  // namespace graphbsp
