#include "src/io/formats/headers.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

namespace graphbsp {
namespace {

constexpr std::uint64_t kMaxVertexWeights = 1024;

Row words_of(const SampleLine& line) { return split_row(line, line.text, kBlanks); }

std::string lower(std::string_view word) { return boost::to_lower_copy(std::string(word)); }

Error error_in(const Sample& sample, const Row& row, std::string_view problem) {
  return error_at(sample.file, row.line->number(), problem);
}

/// The first line that is not a comment, where `comment_letter` also begins one.
const SampleLine* first_statement(const Sample& sample, char comment_letter = '#') {
  for (const SampleLine& line : sample.lines) {
    if (!line.comment && content_of(line.text)[0] != comment_letter) return &line;
  }
  return nullptr;
}

Row count_line(const Sample& sample, char comment_letter, std::size_t fewest, std::size_t most,
               std::string_view form) {
  const SampleLine* const line = first_statement(sample, comment_letter);
  if (line == nullptr) throw bad_input("{} lacks its header, `{}`", sample.file, form);
  Row row = words_of(*line);
  if (row.width < fewest || row.width > most) {
    throw error_in(sample, row, fmt::format("{} is not the header `{}`", shown(line->text), form));
  }
  return row;
}

void declare(const Sample& sample, const Row& row, std::array<std::size_t, 3> fields,
             FilePlan& plan) {
  try {
    plan.declared = {parse_count(row[fields[0]]), parse_count(row[fields[1]]),
                     parse_count(row[fields[2]])};
  } catch (const BadLine& problem) {
    throw error_in(sample, row, problem.what());
  }
  const DeclaredCounts& counts = *plan.declared;
  plan.bipartite = counts.rows != counts.columns;
  const std::uint64_t vertices = counts.rows + (plan.bipartite ? counts.columns : 0);
  if (vertices > kMaxVertices) {
    throw error_in(
        sample, row,
        fmt::format("the header declares {} vertices; the limit is {}", vertices, kMaxVertices));
  }
  plan.body = row.line->next;
}

/// The line `rows columns entries`. Some collections comment it out, so that the file can be read
/// as an edge list too.
Row matrix_size_line(const Sample& sample, bool symmetric) {
  const auto gives_sizes = [&](const Row& row) {
    return row.width == 3 && std::ranges::all_of(row.cells, is_all_digits) &&
           (!symmetric || row[0] == row[1]);
  };
  const SampleLine* const first = first_statement(sample, '%');
  if (first != nullptr && !gives_sizes(words_of(*first))) {
    const SampleLine& comment = first[-1];  // the banner, if no other
    Row row = split_row(comment, content_of(comment.text).substr(1), kBlanks);
    if (gives_sizes(row)) return row;
  }
  return count_line(sample, '%', 3, 3, "rows columns entries");
}

}  // namespace

bool has_matrix_market_banner(const Sample& sample) {
  if (sample.lines.empty() || !sample.lines[0].comment) return false;
  const std::string_view text = content_of(sample.lines[0].text);
  return boost::istarts_with(text, "%%MatrixMarket") || boost::istarts_with(text, "%MatrixMarket");
}

bool has_dimacs_problem_line(const Sample& sample) {
  const SampleLine* const line = first_statement(sample, 'c');
  if (line == nullptr) return false;
  const Row row = words_of(*line);
  return row.width == 4 && row[0] == "p" && !looks_numeric(row[1]) && looks_numeric(row[2]) &&
         looks_numeric(row[3]);
}

void read_matrix_market_header(const Sample& sample, FilePlan& plan) {
  if (!has_matrix_market_banner(sample)) {
    throw bad_input(
        "{} lacks the banner `%%MatrixMarket matrix coordinate ...`; for a plain list "
        "of edges give --format edgelist",
        sample.file);
  }
  const Row banner = words_of(sample.lines[0]);
  const std::string values = lower(banner[3]);
  const std::string symmetry = lower(banner[4]);
  plan.undirected =
      symmetry == "symmetric" || symmetry == "skew-symmetric" || symmetry == "hermitian";
  if (lower(banner[2]) != "coordinate" || (!plan.undirected && symmetry != "general")) {
    throw error_in(sample, banner,
                   "only `matrix coordinate` files are graphs, general or with a symmetry");
  }
  declare(sample, matrix_size_line(sample, plan.undirected), {0, 1, 2}, plan);
  if (plan.bipartite && plan.undirected) {
    throw error_in(sample, banner, "a matrix with a symmetry must be square");
  }
  plan.weighted = values != "pattern";
  // Complex values are no weights, and half of a skew-symmetric matrix's are negative.
  plan.table.weight = values == "complex" || symmetry == "skew-symmetric" ? kNoColumn : 2;
}

void read_dimacs_header(const Sample& sample, FilePlan& plan) {
  constexpr std::string_view kForm = "p sp|tw|edge vertices edges";
  const Row row = count_line(sample, 'c', 4, 4, kForm);
  const std::string problem = lower(row[1]);
  const bool tagged_edges = problem == "edge" || problem == "edges" || problem == "col";
  if (row[0] != "p" || (problem != "sp" && problem != "tw" && !tagged_edges)) {
    throw error_in(sample, row,
                   fmt::format("{} is not the header `{}`", shown(row.line->text), kForm));
  }
  declare(sample, row, {2, 2, 3}, plan);
  plan.weighted = problem == "sp";
  plan.undirected = !plan.weighted;
  if (problem == "tw") return;
  plan.row_tag = tagged_edges ? 'e' : 'a';
  plan.table.keys = {1, 2};
  plan.table.weight = 3;
  plan.weighted |= std::ranges::any_of(sample.lines, [](const SampleLine& line) {
    return words_of(line)[0] == "e" && words_of(line).width > 3;
  });
}

void read_metis_header(const Sample& sample, FilePlan& plan) {
  const Row row = count_line(sample, '%', 2, 4, "vertices edges [format [weights]]");
  declare(sample, row, {0, 0, 1}, plan);
  // Three flags: vertex sizes, vertex weights, edge weights.
  const std::string flags = fmt::format("000{}", row[2]);
  const std::optional<VertexId> per_vertex = row[3].empty() ? VertexId{1} : try_id(row[3]);
  if (flags.size() > 6 || flags.find_first_not_of("01") != std::string::npos || !per_vertex ||
      raw(*per_vertex) > std::int64_t{kMaxVertexWeights}) {
    throw error_in(sample, row,
                   fmt::format("{} is no METIS header: its third field is up to three digits 0 or "
                               "1, and its fourth at most {}",
                               shown(row.line->text), kMaxVertexWeights));
  }
  const auto has = [&](std::size_t from_end) { return flags[flags.size() - from_end] == '1'; };
  plan.vertex_fields =
      (has(3) ? 1 : 0) + (has(2) ? std::max<std::int64_t>(1, raw(*per_vertex)) : 0);
  plan.weighted = plan.weights_in_lists = has(1);
  plan.undirected = true;
}

bool read_konect_header(const Sample& sample, FilePlan& plan) {
  if (sample.lines.empty()) return false;
  const Row row = words_of(sample.lines[0]);
  if (row[0] != "%" || (row[1] != "sym" && row[1] != "asym" && row[1] != "bip")) return false;
  if (row[2] == "dynamic") {
    throw error_in(sample, row,
                   "in a dynamic KONECT network, rows also remove edges: keep only the edges that "
                   "exist at one time, without this line");
  }
  plan.undirected = row[1] == "sym";
  plan.bipartite = row[1] == "bip";
  return true;
}

void check_counts(const std::string& file, const FilePlan& plan, const ParseCounts& tally) {
  if (!plan.declared) return;
  const DeclaredCounts& declared = *plan.declared;
  std::uint64_t edges = tally.edges;
  if (plan.format == GraphFormat::kMetis) {
    if (tally.vertex_lines < declared.rows) {
      throw bad_input("{}: the header declares {} vertices, but only {} lines follow it", file,
                      declared.rows, tally.vertex_lines);
    }
    if (tally.asymmetry != 0 && tally.unusable_weights == 0) {
      throw bad_input(
          "{}: METIS lists each edge from both ends, with one weight, but this file "
          "has edges that are not",
          file);
    }
    // Writers differ on whether a loop is a whole edge or half of one.
    edges = edges / 2 == declared.edges ? declared.edges : (edges + tally.loops) / 2;
  }
  if (edges != declared.edges) {
    throw bad_input("{}: the header declares {} edges, but the file has {}", file, declared.edges,
                    edges);
  }
}

}  // namespace graphbsp
