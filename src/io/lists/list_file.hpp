// A list of vertices or of seed sets. Rank 0 reads it in pieces, and all ranks look each piece's
// vertices up together.
#pragma once

#include <functional>
#include <string>

#include "src/io/lists/look_up.hpp"
#include "src/io/text/table.hpp"

namespace graphbsp {

/// All members are collective. Only rank 0 has the text, and calls the visitors.
class ListFile {
 public:
  ListFile(const Graph& graph, const std::string& path, const ListOptions& options);

  const std::string& name() const { return name_; }

  /// Calls `visit(row)` for each row of a table, and returns the rows' vertices: kNoId for those
  /// that are skipped.
  Buffer<VertexId> read_table(TableKind kind, const std::function<void(TableRow&)>& visit);

  /// For a file that is no table: `visit` gets each line and its number, and adds its vertices.
  using VisitLine = std::function<void(std::string_view, std::uint64_t, ListedVertices&)>;
  Buffer<VertexId> read_lines(BodyStart body, std::string_view entries, const VisitLine& visit);

 private:
  Table inspect(TableKind kind);
  std::vector<bool> are_vertices(const std::vector<std::string_view>& texts) const;
  bool lines_are_names(bool& hashes_are_names);

  const Graph& graph_;
  std::string name_;
  const ListOptions& options_;
  StreamPtr stream_;
};

}  // namespace graphbsp
