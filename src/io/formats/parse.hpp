// Parses a piece of a file into edges, whatever the format.
#pragma once

#include <cstdint>
#include <string_view>

#include "src/io/formats/edge_sink.hpp"
#include "src/io/formats/file_plan.hpp"

namespace graphbsp {

/// Sums over a file's pieces, to hold against its header.
struct ParseCounts {
  std::uint64_t edges = 0;
  std::uint64_t unusable_weights = 0;  // at least 1 if there are any
  std::uint64_t header_copies = 0;
  // For METIS:
  std::uint64_t vertex_lines = 0;
  std::uint64_t loops = 0;
  std::uint64_t asymmetry = 0;  // hashes that cancel if each edge is listed from both ends
};

struct Parsing {
  const FilePlan& plan;
  /// Whole lines, the last with its end, or whole records. kTextPadding readable bytes follow.
  std::string_view text;
  std::uint64_t first_vertex_line;  // METIS: the lines before this piece, comments aside
  bool tolerate_weights;            // count a bad weight, and go on
  EdgeSink& sink;
  ParseCounts tally{};
  /// The lines or records that are done. After a BadLine, the next one is at fault.
  std::uint64_t lines = 0;

  /// The id at one end of an edge.
  VertexId id(std::string_view end) {
    return noted(parse_id(end, plan.table.ids_always_have_decimals), end);
  }
  /// The same where it is parsed already. A header's ids are numbers, however they are spelled.
  VertexId noted(VertexId id, std::string_view end) {
    if (!plan.table.pads_as_usual(end.size(), end[0]) && is_all_digits(end) && !plan.declared) {
      sink.note_odd_spelling(id, end.size());
    }
    return id;
  }

  /// Runs `check`, whose BadLine concerns only the weights.
  template <class Check>
  void check_weights(Check&& check) {
    try {
      if (tally.unusable_weights == 0) check();
    } catch (const BadLine&) {
      if (!tolerate_weights) throw;
      ++tally.unusable_weights;
    }
  }
  /// The weight that `read` returns, or 1 where weights are not read.
  template <class Read>
  Weight weight(Read&& read) {
    Weight value = 1;
    if (plan.weighted) check_weights([&] { value = read(); });
    return value;
  }
};

/// Throws BadLine.
void parse(Parsing& piece);

void parse_table(Parsing& piece);
void parse_adjacency(Parsing& piece);
void parse_records(Parsing& piece);

/// The lines of a METIS file that stand for a vertex.
std::uint64_t count_vertex_lines(std::string_view text);

/// Throws BadLine unless `id` lies from 1 to `count`.
void require_declared(VertexId id, std::uint64_t count);

}  // namespace graphbsp
