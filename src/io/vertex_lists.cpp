#include "graphbsp/io/vertex_lists.hpp"

#include <fstream>
#include <iterator>

#include "graphbsp/core/error.hpp"

namespace graphbsp {

Buffer<VertexId> find_vertices(const Graph& graph, std::span<const std::string> typed,
                               std::string_view option, int) {
  Buffer<VertexId> ids;
  for (const std::string& text : typed) {
    const VertexId id{std::stoll(text)};
    if (graph.placement().owner(id) == graph.comm().rank() && !graph.find(id)) {
      throw bad_input("{}: vertex {} is not in the graph", option, text);
    }
    ids.push_back(id);
  }
  graph.comm().barrier();
  return ids;
}

Buffer<VertexId> read_vertex_list(const Graph& graph, const std::string& path, const ListOptions&) {
  std::ifstream file(path);
  const std::vector<std::string> typed(std::istream_iterator<std::string>(file), {});
  return find_vertices(graph, typed, path);
}

SeedSets read_seed_sets(const Graph&, const std::string& path, const ListOptions&) {
  throw bad_input("cannot read {}", path);
}

}  // namespace graphbsp
