// How one file is to be parsed. Rank 0 works it out from the file's start, and tells the others.
#pragma once

#include <cstdint>
#include <optional>

#include "graphbsp/io/graph_options.hpp"
#include "src/io/text/sample.hpp"
#include "src/io/text/table_rows.hpp"

namespace graphbsp {

/// What a format's header promises. Its vertices are 1 to `rows`, and targets 1 to `columns`.
struct DeclaredCounts {
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint64_t edges;
};

enum class FileAccess : std::uint8_t {
  kNothing,  // the file has no data
  kSlices,   // any rank reads any part
  kBlocks,   // any rank reads any block of typed columns
  kStream,   // one rank reads it from front to back
  kPipe      // the same, and it cannot be opened again
};

/// Plain data, so that it travels as bytes.
struct FilePlan {
  GraphFormat format = GraphFormat::kEdgeList;
  bool vertices_only = false;  // the file of --vertices
  /// Adjacency formats use its separator, and whether there are names.
  TableLayout table;
  BodyStart body;

  bool weighted = false;  // the weights are to be read
  bool undirected = false;
  bool bipartite = false;
  std::optional<DeclaredCounts> declared;
  char row_tag = '\0';              // DIMACS: the letter in front of each edge, if any
  std::uint32_t vertex_fields = 0;  // METIS: the sizes and weights in front of the neighbours
  bool weights_in_lists = false;    // METIS: a weight follows each neighbour
  std::uint64_t doubtful_line = 0;  // a first row that could be a header

  FileAccess access = FileAccess::kStream;
  bool rows_span_lines = false;
  std::uint64_t mark_bytes = 0;  // of a byte-order mark
  std::uint64_t file_bytes = 0;
  std::uint64_t blocks = 0;
};

/// 0 for text.
constexpr std::size_t record_bytes(GraphFormat format) {
  if (format == GraphFormat::kBin) return 8;
  return format == GraphFormat::kBinWeighted || format == GraphFormat::kBinDegree ? 12 : 0;
}

constexpr bool is_adjacency(GraphFormat format) {
  return format == GraphFormat::kAdjList || format == GraphFormat::kNeighbors ||
         format == GraphFormat::kDijkstra || format == GraphFormat::kMetis ||
         format == GraphFormat::kSif;
}

/// Its columns are chosen by the rules for tables.
constexpr bool is_table(GraphFormat format) {
  return format == GraphFormat::kEdgeList || format == GraphFormat::kNpy ||
         format == GraphFormat::kParquet;
}

/// A line has to fit in memory a few times over.
inline std::size_t max_line_bytes(GraphFormat format) {
  if (!is_adjacency(format)) return kMaxTableLineBytes;
  return std::clamp(memory::budget() / 8, kMaxTableLineBytes, kMaxAdjacencyLineBytes);
}

}  // namespace graphbsp
