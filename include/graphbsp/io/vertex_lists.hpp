// From vertices as the user typed them, numbers or names, to ids.
//
// All functions are collective, and return the same on every rank, in the order given. Rank 0 reads
// the files, which may be pipes or compressed. A vertex that the graph lacks is bad input.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/graph/names.hpp"

namespace graphbsp {

/// In a bipartite graph: look on both sides, and refuse a name that both have.
inline constexpr int kEitherSide = -1;

struct ListOptions {
  int side = 0;            // of a bipartite graph: 0, 1 or kEitherSide
  std::string encoding{};  // as for the graph
};

/// The values of `option`, e.g. "--source", which errors name.
Buffer<VertexId> find_vertices(const Graph& graph, std::span<const std::string> typed,
                               std::string_view option, int side = 0);

/// The first column of a table. Repeats are kept; a list with no vertex is refused.
Buffer<VertexId> read_vertex_list(const Graph& graph, const std::string& path,
                                  const ListOptions& options = {});

/// Sets in the order of their first lines, and each set's members in the order of theirs.
struct SeedSets {
  NameList names;
  Buffer<std::uint64_t> first_member;  // by set, and the total last
  Buffer<VertexId> vertices;           // a vertex may be in a set more than once
  Buffer<Weight> weights;              // 1 where none is given; each set's sum is above 0
};

/// Lines `set vertex [weight]`.
SeedSets read_seed_sets(const Graph& graph, const std::string& path,
                        const ListOptions& options = {});

}  // namespace graphbsp
