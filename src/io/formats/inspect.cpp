#include "src/io/formats/inspect.hpp"

#include <algorithm>

#include "src/io/bytes/decompress.hpp"
#include "src/io/formats/foreign.hpp"
#include "src/io/formats/headers.hpp"
#include "src/io/text/grid.hpp"

namespace graphbsp {
namespace {

GraphFormat guess_format(const Sample& sample) {
  if (has_matrix_market_banner(sample)) return GraphFormat::kMatrixMarket;
  if (has_dimacs_problem_line(sample)) return GraphFormat::kDimacs;
  const std::string ending = ending_of(sample.file);
  return ending == ".graph" || ending == ".metis" ? GraphFormat::kMetis : GraphFormat::kEdgeList;
}

/// Refuses text that was given as binary records. Real records hold control characters: the top
/// byte of any id below 2^29 is under 0x20.
void refuse_text(ByteStream& stream, GraphFormat format) {
  const std::string_view head = stream.peek(4 * kKiB);
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\t' && !is_line_end(c); };
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  const std::size_t ascii = std::count_if(head.begin(), head.end(), is_ascii);
  const bool plain = std::none_of(head.begin(), head.end(), is_control) &&
                     4 * ascii > 3 * head.size() &&
                     head.find_first_of("\n\r\t ,;") != std::string_view::npos;
  bool wide = head.size() > 8 && head.starts_with("\xFF\xFE");
  for (std::size_t i = 2; wide && i + 1 < head.size(); i += 2) {
    wide = !is_control(head[i]) && head[i + 1] == '\0';
  }
  if (plain || wide) {
    throw bad_input("{} is text, not the binary records of --format {}", stream.name(),
                    name_of(format));
  }
}

IdKind id_kind(const GraphOptions& options, const Inspection* first) {
  if (options.names) return IdKind::kNamesAsTyped;
  if (first != nullptr) return first->plan.table.names ? IdKind::kNames : IdKind::kNumbers;
  return IdKind::kEither;
}

/// Tables with a header or with weights are often named .sif too.
bool is_sif(const Sample& sample, const GraphOptions& options) {
  if (ending_of(sample.file) != ".sif" || options.header ||
      (!options.columns.empty() && options.columns != "1,3")) {
    return false;
  }
  const std::vector<Row> rows = split_rows(sample, kBlanks);
  const bool has_weights = std::ranges::any_of(rows, [](const Row& row) {
    return row.cells.size() > 3 && looks_numeric(row.cells.back()) && !is_all_digits(row[2]);
  });
  return !rows.empty() && !headed_ends(rows[0]) && !has_weights &&
         std::string_view(" \t").contains(choose_separator(sample));
}

void inspect_edge_list(StreamPtr& stream, const GraphOptions& options, const TableRequest& request,
                       Inspection& result) {
  inspect_edge_table(stream, request, result);
  const Table& table = *result.table;
  if (table.header_line > 0 || options.header) return;
  if (!table.held) result.plan.doubtful_line = table.body.lines_before + 1;
  if (options.columns.empty() && request.first_part == nullptr) {
    result.counts = leading_counts(take_sample(*stream, kMaxTableLineBytes), table);
  }
}

/// Spaces, unless the rows were saved with another separator.
char adjacency_separator(const Sample& sample, bool names) {
  const auto lines_with = [&](char c) {
    return std::count_if(sample.lines.begin(), sample.lines.end(), [&](const SampleLine& line) {
      return !line.comment && trimmed(line.text).contains(c);
    });
  };
  for (const char separator : {'\t', ';', ','}) {
    if (separator == '\t' && !names) continue;
    if (lines_with(separator) > 0 && lines_with(separator) >= lines_with(' ')) return separator;
  }
  return kBlanks;
}

/// In `1 2,3,4` the neighbours would become one name.
void refuse_two_separators(const Sample& sample, char separator) {
  const std::vector<Row> rows = split_rows(sample, separator);
  std::set<std::string_view> vertices;
  for (const Row& row : rows) vertices.insert(row.cells.begin(), row.cells.end());
  const auto is_vertex = [&](std::string_view text) {
    return is_all_digits(trimmed(text)) || vertices.contains(trimmed(text));
  };
  const auto is_list = [&](std::string_view cell) {
    const std::size_t cut = cell.find_first_of(",;|\t ");
    return cut != std::string_view::npos && is_vertex(cell.substr(0, cut)) &&
           is_vertex(cell.substr(cell.find_last_of(",;|\t ") + 1));
  };
  for (const Row& row : rows) {
    if (row.line->text.contains('"') || std::ranges::none_of(row.cells, is_list)) continue;
    throw question(sample.file, {&row, rows.data() + rows.size()},
                   "one field seems to hold several vertices",
                   {{"", "Use one separator throughout, or put quotes around such a name"}});
  }
}

void inspect_adjacency(const Sample& sample, IdKind ids, FilePlan& plan) {
  std::size_t numbers = 0;
  const std::vector<Row> rows = split_rows(sample, adjacency_separator(sample, false));
  const bool dijkstra = plan.format == GraphFormat::kDijkstra;
  for (const Row& row : dijkstra ? split_rows(sample, kBlanks) : rows)
    numbers += looks_numeric(row[0]);
  TableLayout& table = plan.table;
  table.names = ids == IdKind::kEither ? rows.size() > 2 * numbers : ids != IdKind::kNumbers;
  table.percent_begins_name = table.names;
  table.separator = adjacency_separator(sample, table.names);
  for (const Row& row : rows) table.note_padding(row[0]);
  if (plan.format == GraphFormat::kSif) {
    const auto has_tab = [](const SampleLine& line) {
      return !line.comment && trimmed(line.text).contains('\t');
    };
    table.separator = std::ranges::any_of(sample.lines, has_tab) ? '\t' : kBlanks;
  } else if (!dijkstra) {
    refuse_two_separators(sample, table.separator);
  }
  if (ids != IdKind::kNamesAsTyped) refuse_stray_marks(sample.file, rows);
  plan.weighted = dijkstra;
  if (sample.whole && rows.empty()) plan.access = FileAccess::kNothing;
}

void inspect_text(StreamPtr& stream, const GraphOptions& options, const Inspection* first,
                  TableKind kind, Inspection& result) {
  FilePlan& plan = result.plan;
  const bool by_ending =
      !options.format && guess_format({stream->name(), {}, {}}) == GraphFormat::kMetis;
  const Sample sample =
      take_sample(*stream, max_line_bytes(by_ending ? GraphFormat::kMetis : plan.format));
  if (!options.format)
    plan.format = is_sif(sample, options) ? GraphFormat::kSif : guess_format(sample);
  if (!options.format && ending_of(sample.file) == ".gmt") {
    throw bad_input(
        "{} is a GMT file, which lists sets and is no edge list: give it to --seed-sets, or save a "
        "row `set member` for each member",
        sample.file);
  }
  if (!options.format && ending_of(sample.file) == ".lgl") {
    throw bad_input(
        "{} is an LGL file, which graphbsp does not read. Save it in igraph's format ncol",
        sample.file);
  }
  if (sample.whole && sample.lines.empty()) {
    plan.access = FileAccess::kNothing;
    return;
  }
  switch (plan.format) {
    case GraphFormat::kEdgeList: {
      const bool third_is_weight = read_konect_header(sample, plan);
      GraphOptions declared = options;
      declared.bipartite |= plan.bipartite;
      TableRequest request = table_request(declared, kind, first);
      request.third_is_weight = third_is_weight;
      return inspect_edge_list(stream, options, request, result);
    }
    case GraphFormat::kMatrixMarket:
      read_matrix_market_header(sample, plan);
      if (plan.weighted && plan.table.weight == kNoColumn) {
        plan.weighted = false;
        result.weight_problem = fmt::format(
            "the values of {}, a complex or skew-symmetric matrix, are no weights", sample.file);
      }
      return;
    case GraphFormat::kDimacs:
      return read_dimacs_header(sample, plan);
    case GraphFormat::kMetis:
      return read_metis_header(sample, plan);
    default:
      return inspect_adjacency(sample, id_kind(options, first), plan);
  }
}

}  // namespace

TableRequest table_request(const GraphOptions& options, TableKind kind, const Inspection* first) {
  return {.kind = kind,
          .ids = options.bipartite && !options.names ? IdKind::kNames : id_kind(options, first),
          .bipartite = options.bipartite,
          .columns = options.columns,
          .header = options.header,
          .weights = options.weights,
          .first_part = first != nullptr && first->table ? &*first->table : nullptr};
}

void inspect_edge_table(StreamPtr& text, const TableRequest& request, Inspection& result) {
  FilePlan& plan = result.plan;
  const Table& table = result.table.emplace(inspect_table(text, request));
  plan.table = table.layout;
  plan.body = table.body;
  plan.rows_span_lines = table.rows_span_lines;
  if (request.first_part == nullptr || !table.has_rows) {
    const Sample sample = take_sample(*text, kMaxTableLineBytes);
    if (!table.has_rows && sample.whole) plan.access = FileAccess::kNothing;
    result.hints = find_hints(sample, table);
  }
  plan.weighted = table.layout.weight != kNoColumn;
  if (table.weight_column) result.weights = describe_column(table, *table.weight_column);
  result.weight_problem = table.weight_question;
}

Inspection inspect(StreamPtr& stream, const GraphOptions& options, const Inspection* first,
                   TableKind kind) {
  Inspection result;
  FilePlan& plan = result.plan;
  plan.format = options.format.value_or(GraphFormat::kEdgeList);
  if (record_bytes(plan.format) > 0) {
    refuse_containers(*stream);
    refuse_text(*stream, plan.format);
    plan.weighted = plan.format == GraphFormat::kBinWeighted;
    if (stream->peek(1).empty()) plan.access = FileAccess::kNothing;
  } else if (!options.format && ending_of(stream->name()) == ".bin") {
    throw bad_input("{}: say what its records are, with --format bin, bin-weighted or bin-degree",
                    stream->name());
  } else {
    inspect_text(stream, options, first, kind, result);
  }
  const bool own_columns = options.columns.empty() || kind == TableKind::kPairs ||
                           (plan.format == GraphFormat::kSif && options.columns == "1,3");
  if (plan.format != GraphFormat::kEdgeList && (!own_columns || options.header)) {
    throw bad_input("{} is for edge lists, and {} has the format {}",
                    options.header ? "--header or --no-header" : "--columns", stream->name(),
                    name_of(plan.format));
  }
  if (plan.weighted && result.weights.empty()) result.weights = "in the file";
  plan.weighted &= options.weights != WeightUse::kIgnored;
  return result;
}

Inspection inspect_vertex_file(StreamPtr& stream, const GraphOptions& options,
                               const FilePlan& edges) {
  TableRequest request{.kind = TableKind::kList,
                       .ids = edges.table.names ? IdKind::kNames : IdKind::kNumbers};
  if (options.names) request.ids = IdKind::kNamesAsTyped;
  // Names hold spaces only if the edges' own separator lets them.
  if (edges.table.names && edges.table.separator != kBlanks &&
      choose_separator(take_sample(*stream, kMaxTableLineBytes)) == kBlanks) {
    request.separator = edges.table.separator;
  }
  Inspection result;
  const Table& table = result.table.emplace(inspect_table(stream, request));
  result.plan.vertices_only = true;
  result.plan.table = table.layout;
  result.plan.table.hash_begins_name |= edges.table.hash_begins_name;
  result.plan.body = table.body;
  result.plan.rows_span_lines = table.rows_span_lines;
  return result;
}

}  // namespace graphbsp
