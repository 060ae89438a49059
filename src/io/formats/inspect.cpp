#include "src/io/formats/inspect.hpp"

#include <algorithm>

#include "src/io/bytes/decompress.hpp"
#include "src/io/formats/headers.hpp"
#include "src/io/text/other_shapes.hpp"

namespace graphbsp {
namespace {

GraphFormat guess_format(const Sample& sample) {
  if (has_matrix_market_banner(sample)) return GraphFormat::kMatrixMarket;
  if (has_dimacs_problem_line(sample)) return GraphFormat::kDimacs;
  const std::string ending = ending_of(sample.file);
  return ending == ".graph" || ending == ".metis" ? GraphFormat::kMetis : GraphFormat::kEdgeList;
}

/// Ids below 2^29 have a byte below the space in every record.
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

void inspect_edge_list(StreamPtr& stream, const GraphOptions& options, const Inspection* first,
                       bool konect, Inspection& result) {
  FilePlan& plan = result.plan;
  TableRequest request{.ids = id_kind(options, first),
                       .columns = options.columns,
                       .header = options.header,
                       .weights = options.weights,
                       .third_is_weight = konect,
                       .first_part = first != nullptr && first->table ? &*first->table : nullptr};
  if (!options.names && (options.bipartite || plan.bipartite)) request.ids = IdKind::kNames;
  const Table& table = result.table.emplace(inspect_table(stream, request));
  plan.table = table.layout;
  plan.body = table.body;
  plan.rows_span_lines = table.rows_span_lines;
  if (!table.has_rows && stream->peek(table.body.offset + 1).size() <= table.body.offset) {
    plan.access = FileAccess::kNothing;
  }
  if (table.header_line == 0 && !options.header) plan.doubtful_line = table.body.lines_before + 1;
  plan.weighted = table.weight_column.has_value();
  if (plan.weighted) result.weights = describe_column(table, *table.weight_column);
  if (table.weight_unclear) {
    result.weight_problem = fmt::format(
        "it is not clear which column of {} is the weight: give --columns SRC,DST,WEIGHT",
        stream->name());
  }
}

/// Spaces, unless the rows were saved with another separator.
char adjacency_separator(const Sample& sample, bool names) {
  const auto lines_with = [&](char c) {
    return std::count_if(sample.lines.begin(), sample.lines.end(), [&](const SampleLine& line) {
      return !line.comment && trimmed(line.text).find(c) != std::string_view::npos;
    });
  };
  for (const char separator : {'\t', ';', ','}) {
    if (separator == '\t' && !names) continue;
    if (lines_with(separator) > 0 && lines_with(separator) >= lines_with(' ')) return separator;
  }
  return kBlanks;
}

void inspect_adjacency(const Sample& sample, IdKind ids, FilePlan& plan) {
  std::size_t numbers = 0;
  const std::vector<Row> rows = split_rows(sample, adjacency_separator(sample, false));
  const bool dijkstra = plan.format == GraphFormat::kDijkstra;
  for (const Row& row : dijkstra ? split_rows(sample, kBlanks) : rows)
    numbers += looks_numeric(row[0]);
  TableLayout& table = plan.table;
  table.names = ids == IdKind::kEither
                    ? are_names(rows.size() - std::min(numbers, rows.size()), numbers)
                    : ids != IdKind::kNumbers;
  table.percent_begins_name = table.names;
  table.separator = adjacency_separator(sample, table.names);
  if (ids != IdKind::kNamesAsTyped) refuse_punctuation(sample.file, rows);
  plan.weighted = dijkstra;
  if (sample.whole && rows.empty()) plan.access = FileAccess::kNothing;
}

void inspect_text(StreamPtr& stream, const GraphOptions& options, const Inspection* first,
                  Inspection& result) {
  FilePlan& plan = result.plan;
  const bool by_ending =
      !options.format && guess_format({stream->name(), {}, {}}) == GraphFormat::kMetis;
  const Sample sample =
      take_sample(*stream, max_line_bytes(by_ending ? GraphFormat::kMetis : plan.format));
  if (!options.format) plan.format = guess_format(sample);
  if (sample.whole && sample.lines.empty()) {
    plan.access = FileAccess::kNothing;
    return;
  }
  switch (plan.format) {
    case GraphFormat::kEdgeList:
      return inspect_edge_list(stream, options, first, read_konect_header(sample, plan), result);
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

Inspection inspect(StreamPtr& stream, const GraphOptions& options, const Inspection* first) {
  Inspection result;
  FilePlan& plan = result.plan;
  plan.format = options.format.value_or(GraphFormat::kEdgeList);
  if (record_bytes(plan.format) > 0) {
    refuse_text(*stream, plan.format);
    plan.weighted = plan.format == GraphFormat::kBinWeighted;
    if (stream->peek(1).empty()) plan.access = FileAccess::kNothing;
  } else if (!options.format && ending_of(stream->name()) == ".bin") {
    throw bad_input("{}: say what its records are, with --format bin, bin-weighted or bin-degree",
                    stream->name());
  } else {
    inspect_text(stream, options, first, result);
  }
  if (plan.format != GraphFormat::kEdgeList && (!options.columns.empty() || options.header)) {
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
  result.plan.body = table.body;
  result.plan.rows_span_lines = table.rows_span_lines;
  return result;
}

}  // namespace graphbsp
