#include "graphbsp/io/vertex_lists.hpp"

#include <algorithm>

#include "graphbsp/io/memory_table.hpp"
#include "src/io/lists/list_file.hpp"
#include "src/io/lists/share.hpp"

namespace graphbsp {
namespace {

Buffer<VertexId> without_skipped(Buffer<VertexId> ids) {
  ids.truncate(std::remove(ids.begin(), ids.end(), kNoId));
  return ids;
}

}  // namespace

Buffer<VertexId> find_vertices(const Graph& graph, std::span<const std::string> typed,
                               std::string_view option, const ListOptions& options) {
  if (typed.empty()) return {};
  ListedVertices vertices(graph, std::string(option), options);
  for (std::size_t i = 0; i < typed.size() && graph.comm().is_root(); ++i) {
    vertices.add(stored_name(typed[i], fmt::format("{}: ", option)), 0);
  }
  return without_skipped(vertices.finish("listed vertices"));
}

Buffer<VertexId> read_vertex_list(const Graph& graph, const std::string& path,
                                  const ListOptions& options) {
  if (const MemoryTable* table = find_table(path)) {
    return without_skipped(
        look_up_column(graph, table->columns.at(0), path, "listed vertices", options));
  }
  Buffer<VertexId> ids;
  if (graph.comm().in_first_team()) {
    ids = without_skipped(ListFile(graph, path, options)
                              .read_table(TableKind::kList, [](const TableRow&, std::uint64_t) {}));
  }
  share_with_teams(graph.comm(), ids);
  return ids;
}

}  // namespace graphbsp
