// Decides from the start of a file what its format is, and how to parse the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/io/formats/file_plan.hpp"
#include "src/io/formats/hints.hpp"
#include "src/io/text/table.hpp"

namespace graphbsp {

struct Inspection {
  FilePlan plan;
  std::optional<Table> table;  // of an edge list
  std::string weights;         // where the file has them, e.g. "column 3"; empty if nowhere
  std::string weight_problem;  // why what may be weights cannot be used
  std::optional<LeadingCounts> counts;
  Hints hints;
};

/// Only peeks at `stream`, which is decompressed and, unless the format is binary, decoded.
/// `first` is the graph's first file with data, if this is a later one.
Inspection inspect(StreamPtr& stream, const GraphOptions& options,
                   const Inspection* first = nullptr, TableKind kind = TableKind::kEdges);

/// The two steps for a table of edges, for text that stands for typed columns.
TableRequest table_request(const GraphOptions& options, TableKind kind, const Inspection* first);
void inspect_edge_table(StreamPtr& text, const TableRequest& request, Inspection& result);

/// The same for the file of --vertices.
Inspection inspect_vertex_file(StreamPtr& stream, const GraphOptions& options,
                               const FilePlan& edges);

}  // namespace graphbsp
