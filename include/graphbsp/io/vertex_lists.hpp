// From vertices as the user typed them, numbers or names, to ids.
//
// All functions are collective, and but for `read_pairs` return the same on every rank, in the
// order given. Files may be pipes or compressed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/graph/names.hpp"

namespace graphbsp {

/// In a bipartite graph: look on both sides, and refuse a name that both have.
inline constexpr int kEitherSide = -1;

/// What becomes of a listed vertex that the graph lacks.
enum class Missing { kRefuse, kSkip };

struct ListOptions {
  int side = 0;            // of a bipartite graph: 0, 1 or kEitherSide
  std::string encoding{};  // as for the graph
  /// Without a value they are refused, and the message does not offer --missing.
  std::optional<Missing> missing{};
  /// Is told, on rank 0 at least, how the file was read and what was skipped.
  std::function<void(const std::string&)> note = [](const std::string&) {};
};

/// The values of `option`, e.g. "--source", which errors name.
Buffer<VertexId> find_vertices(const Graph& graph, std::span<const std::string> typed,
                               std::string_view option, const ListOptions& options);
inline Buffer<VertexId> find_vertices(const Graph& graph, std::span<const std::string> typed,
                                      std::string_view option, int side = 0) {
  return find_vertices(graph, typed, option, ListOptions{.side = side});
}

/// One column of a table. Repeats are kept; a list with no vertex of the graph is refused.
Buffer<VertexId> read_vertex_list(const Graph& graph, const std::string& path,
                                  const ListOptions& options = {});

/// Sets in the order of their first lines, and each set's members in the order of theirs.
struct SeedSets {
  NameList names;
  Buffer<std::uint64_t> first_member;  // by set, and the total last
  Buffer<VertexId> vertices;           // a vertex may be in a set more than once
  Buffer<Weight> weights;              // 1 where none is given; each set's sum is above 0
};

/// Lines `set vertex [weight]`, or in a .gmt file `set description member...`. A set whose members
/// are all skipped is left out.
SeedSets read_seed_sets(const Graph& graph, const std::string& path,
                        const ListOptions& options = {});

/// For the plan: about what a list has, header included. Both are 0 for a pipe.
struct ListSize {
  std::uint64_t rows = 0;  // vertices, or sets
  std::uint64_t entries = 0;
};

/// Not collective.
ListSize measure_list(const std::string& path, const std::string& encoding, bool of_sets);

/// What the two columns of a table of pairs refer to.
struct PairColumns {
  const NameList* set_names = nullptr;  // if the sources are seed sets
  int vertex_side = 0;                  // that of the sources is in the ListOptions
  /// The graph's own headings of its ends, by which the pairs' columns are found too.
  std::string graph_columns{};
};

/// Rows `source vertex`, which all ranks read together as they would a graph. Each rank gets the
/// pairs whose vertex it owns, in rising order and each once: the source's internal number, or the
/// set's index, in the high half of a word, and the vertex's internal number in the low half.
Buffer<std::uint64_t> read_pairs(const Graph& graph, const std::string& path,
                                 const PairColumns& columns, const ListOptions& options = {});

}  // namespace graphbsp
