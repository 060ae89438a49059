// A list of vertices or of seed sets. Rank 0 reads it in pieces, and all ranks look each piece's
// vertices up together.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "src/io/lists/look_up.hpp"
#include "src/io/text/table.hpp"

namespace graphbsp {

/// All members are collective. Only rank 0 has the text, and calls the visitors.
class ListFile {
 public:
  ListFile(const Graph& graph, const std::string& path, const ListOptions& options);

  const std::string& name() const { return name_; }

  /// Calls `visit` for each row of a table, and returns the rows' vertices: kNoId for those
  /// that are skipped.
  Buffer<VertexId> read_table(TableKind kind,
                              const std::function<void(TableRow&, std::uint64_t line)>& visit);

  /// For a file that is no table: `visit` gets each line and its number, and adds its vertices.
  using VisitLine = std::function<void(std::string_view, std::uint64_t, ListedVertices&)>;
  Buffer<VertexId> read_lines(BodyStart body, std::string_view entries, const VisitLine& visit);

 private:
  using Texts = std::set<std::string, std::less<>>;

  /// Which of rank 0's texts name vertices.
  Texts vertices_among(const std::vector<std::string_view>& texts) const;
  Table inspect(TableKind kind);

  const Graph& graph_;
  std::string name_;
  const ListOptions& options_;
  StreamPtr stream_;
};

}  // namespace graphbsp
