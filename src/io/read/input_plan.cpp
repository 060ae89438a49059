#include "src/io/read/input_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "graphbsp/comm/exchange.hpp"
#include "src/io/bytes/decode.hpp"
#include "src/io/bytes/decompress.hpp"
#include "src/io/columns/column_files.hpp"
#include "src/io/formats/foreign.hpp"
#include "src/io/formats/npy_header.hpp"
#include "src/io/read/list_files.hpp"
#include "src/io/text/headings.hpp"

namespace graphbsp {
namespace {

namespace fs = std::filesystem;

struct Opened {
  StreamPtr stream;
  std::string_view compression;
  Decoding decoding;
};

Opened open_input(const std::string& path, bool binary, const GraphOptions& options) {
  Opened opened{open_raw(path), {}, {}};
  opened.compression = decompress(opened.stream, binary);
  if (!binary) opened.decoding = decode(opened.stream, options.encoding);
  return opened;
}

/// Spark's partitionBy moves a column out of the files, into folders named `heading=value`.
void refuse_column_in_folders(const std::string& path, const GraphOptions& options,
                              const Table& table) {
  for (const std::string& given : options.files) {
    if (!path.starts_with(given)) continue;
    for (const fs::path& part : fs::path(path.substr(given.size())).parent_path()) {
      const std::string folder = part.string();
      if (!folder.contains('=')) continue;
      const Heading heading = classify_heading(folder.substr(0, folder.find('=')));
      const bool is_named =
          table.ends_are_headed ||
          (!options.columns.empty() && (heading > Heading::kId || !table.header.empty()));
      if (heading != Heading::kWeight &&
          (is_named || heading == Heading::kTime || heading == Heading::kLabel))
        continue;
      if (heading == Heading::kWeight && options.weights == WeightUse::kIgnored) continue;
      throw bad_input(
          "{}: the folder {} stands for a column that the files lack. Write the table without "
          "partitioning it by an end or the weight{}",
          given, shown(folder),
          heading == Heading::kUnknown
              ? ", or if it is neither, name the ends with --columns SRC,DST"
              : "");
    }
  }
}

class Planner {
 public:
  Planner(const GraphOptions& options, TableKind kind, InputPlan& input)
      : options_(options), kind_(kind), input_(input) {}

  void plan() {
    const bool binary = record_bytes(options_.format.value_or(GraphFormat::kEdgeList)) > 0;
    if (binary && !options_.encoding.empty() && options_.vertices_file.empty()) {
      throw bad_input("--encoding is for text, and --format {} is binary",
                      name_of(*options_.format));
    }
    input_.paths = list_files(options_);
    for (const std::string& path : input_.paths) {
      const std::optional<GraphFormat> typed = column_format(path, options_);
      Opened opened = typed ? Opened{} : open_input(path, binary, options_);
      const Inspection* const first = first_ ? &*first_ : nullptr;
      const Inspection inspection = typed ? inspect_typed(path, *typed, first)
                                          : inspect(opened.stream, options_, first, kind_);
      if (inspection.plan.access != FileAccess::kNothing) join(path, inspection, opened);
      add(path, inspection.plan, std::move(opened));
    }
    GraphPlan& graph = input_.graph;
    graph.bipartite |= options_.bipartite;
    graph.undirected |= options_.undirected || graph.bipartite;
    graph.names |= options_.names || graph.bipartite;
    if (first_) input_.summary = describe(first_->table);
    // A doubtful first row is held back, unless several parts begin with it: then it is a header.
    if (first_ && first_->table && first_->table->held && headers_ < 2) hold_back(*first_->table);
    if (options_.vertices_file.empty() || find_table(options_.vertices_file) != nullptr) return;
    Opened opened = open_input(options_.vertices_file, false, options_);
    FilePlan edges = first_ ? first_->plan : FilePlan{};
    edges.table.names = graph.names;
    const Inspection list = inspect_vertex_file(opened.stream, options_, edges);
    const std::string line =
        fmt::format("{}: {}; vertices in {}", list.table->file, describe_header(*list.table),
                    describe_column(*list.table, list.plan.table.keys[0]));
    input_.summary.push_back(line);
    input_.held.summary_if_edge.push_back(line);
    input_.paths.push_back(options_.vertices_file);
    add(options_.vertices_file, list.plan, std::move(opened));
  }

 private:
  Inspection inspect_typed(const std::string& path, GraphFormat format,
                           const Inspection* first) const {
    const bool other_header = options_.header == (format == GraphFormat::kNpy);
    if (other_header || (!options_.encoding.empty() && options_.vertices_file.empty() &&
                         kind_ == TableKind::kEdges)) {
      throw bad_input("{} is for text, and {} has the format {}",
                      other_header ? "--header or --no-header" : "--encoding", path,
                      name_of(format));
    }
    Inspection inspection =
        inspect_columns(*open_columns(path, format, options_), path, options_, kind_, first);
    inspection.plan.format = format;
    return inspection;
  }

  void hold_back(Table table) {
    HeldBack& held = input_.held;
    held.row = *table.held;
    held.file = first_file_;
    TableLayout layout = table.layout;
    layout.header_bytes = 0;
    layout.hash_begins_name = true;
    layout.max_width = kNoColumn;
    try {
      TableRow row(layout);
      if (row.read(held.row.text))
        held.names = {std::string(row.name(0)), std::string(row.name(1))};
    } catch (const BadLine& problem) {
      if (held.row.header_otherwise) return;
      throw error_at(table.file, held.row.line,
                     fmt::format("{} (if this line is a header, give --header)", problem.what()));
    }
    table.header.clear();
    table.header_line = headers_ = 0;
    held.summary_if_edge = describe(table);
    input_.graph.has_held_row = true;
  }

  void add(const std::string& path, FilePlan plan, Opened opened) {
    std::error_code error;
    const bool regular = is_regular(path);
    if (regular) plan.file_bytes = fs::file_size(path, error);
    plan.mark_bytes = opened.decoding.mark_bytes;
    // A METIS line's vertex is its place in the file, so someone must count from the top.
    const bool as_stored = opened.compression.empty() && opened.decoding.encoding.empty() &&
                           !plan.rows_span_lines && plan.format != GraphFormat::kMetis;
    if (plan.access == FileAccess::kStream) {
      plan.access = !regular    ? FileAccess::kPipe
                    : as_stored ? FileAccess::kSlices
                                : FileAccess::kStream;
    }
    input_.files.push_back(plan);
    input_.pipes.push_back(plan.access == FileAccess::kPipe ? std::move(opened.stream) : nullptr);
  }

  /// Takes in what a file with data says about the whole graph.
  void join(const std::string& path, const Inspection& file, const Opened& opened) {
    const FilePlan& plan = file.plan;
    GraphPlan& graph = input_.graph;
    if (!file.weight_problem.empty()) input_.weight_problem = file.weight_problem;
    if (file.table && file.table->header_line > 0) ++headers_;
    if (file.table) refuse_column_in_folders(path, options_, *file.table);
    if (!first_) {
      first_ = file;
      first_file_ = input_.files.size();
      first_path_ = display_name(path);
      for (const std::string_view note :
           {opened.compression, std::string_view(opened.decoding.encoding)}) {
        if (!note.empty()) packing_ += fmt::format(", {}", note);
      }
      graph = {
          plan.format,
          plan.table.names,
          plan.undirected,
          plan.bipartite,
          plan.weighted,
          file.table && file.table->header_line > 0,
          {plan.table.keys[0], plan.table.keys[1], plan.weighted ? plan.table.weight : kNoColumn},
          file.counts};
      input_.weights = file.weights;
      return;
    }
    const auto differs = [&](std::string_view what) {
      return fmt::format("{} and {} cannot be parts of one graph: they differ in {}", first_path_,
                         display_name(path), what);
    };
    // Only the first part of a split KONECT file has the line that says what the graph is.
    const bool says_nothing =
        plan.format == GraphFormat::kEdgeList && !plan.undirected && !plan.bipartite;
    if (plan.format != graph.format) throw bad_input("{}", differs("their format"));
    if (!says_nothing && !options_.undirected && plan.undirected != graph.undirected) {
      throw bad_input("{}", differs("whether edges have a direction"));
    }
    if (!says_nothing && plan.bipartite != graph.bipartite) {
      throw bad_input("{}", differs("whether the graph is bipartite"));
    }
    if (plan.weighted != graph.weighted)
      input_.weight_problem = differs("whether there are weights");
  }

  std::vector<std::string> describe(const std::optional<Table>& table) const {
    const FilePlan& plan = first_->plan;
    const std::size_t files = input_.paths.size();
    std::vector<std::string> lines{fmt::format("format: {}{}", name_of(plan.format), packing_)};
    if (files > 1) lines.back() += fmt::format(", in {} files", files);
    if (!table) return lines;
    if (plan.format == GraphFormat::kEdgeList && plan.blocks == 0) {
      lines.back() += fmt::format(", separated by {}", separator_name(plan.table.separator));
      lines.push_back(describe_header(*table));
      if (files > 1) lines.back() += fmt::format(" ({} of the files have one)", headers_);
    }
    lines.push_back(fmt::format("columns: source in {}, target in {}",
                                describe_column(*table, plan.table.keys[0]),
                                describe_column(*table, plan.table.keys[1])));
    if (kind_ == TableKind::kPairs) return lines;
    if (first_->hints.undirected && !input_.graph.undirected) {
      lines.emplace_back(
          "note: the file speaks of undirected edges, and each is followed one way; --undirected "
          "follows it both ways");
    }
    if (first_->hints.users_and_items) {
      lines.emplace_back(
          "note: a user and an item with the same number are one vertex; --bipartite keeps them "
          "apart");
    }
    return lines;
  }

  const GraphOptions& options_;
  TableKind kind_;
  InputPlan& input_;
  std::optional<Inspection> first_;
  std::size_t first_file_ = 0;
  std::string first_path_;
  std::string packing_;
  std::size_t headers_ = 0;
};

}  // namespace

bool is_regular(const std::string& path) {
  std::error_code error;
  return !is_read_once(path) && fs::is_regular_file(path, error);
}

std::optional<GraphFormat> column_format(const std::string& path, const GraphOptions& options) {
  if (find_table(path) != nullptr) {
    if (options.format || options.header) {
      throw bad_input("{} is for files",
                      options.format ? "--format" : (*options.header ? "--header" : "--no-header"));
    }
    return GraphFormat::kEdgeList;
  }
  const bool asked = options.format == GraphFormat::kNpy || options.format == GraphFormat::kParquet;
  if (asked && !is_regular(path)) {
    open_raw(path);
    throw bad_input("--format {} needs a regular file, and {} is none", name_of(*options.format),
                    display_name(path));
  }
  if (options.format || !is_regular(path)) return asked ? options.format : std::nullopt;
  const StreamPtr stream = open_raw(path);
  if (is_npy(stream->peek(8))) return GraphFormat::kNpy;
  const bool cut_off = ending_of(path) == ".parquet" && stream->peek(8).size() < 8;
  return is_parquet(stream->peek(8)) || cut_off ? std::optional(GraphFormat::kParquet)
                                                : std::nullopt;
}

std::vector<std::string> broadcast_strings(Communicator& comm,
                                           const std::vector<std::string>& strings) {
  NameList list;
  for (std::size_t i = 0; i < strings.size() && comm.is_root(); ++i) list.push_back(strings[i]);
  list = NameList(all_gather(comm, list.text()).records);
  std::vector<std::string> all(list.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = list[i];
  return all;
}

InputPlan plan_input(Communicator& comm, const GraphOptions& options, TableKind kind) {
  InputPlan input;
  if (comm.is_root()) Planner(options, kind, input).plan();
  input.graph = all_gather<GraphPlan>(comm, {&input.graph, comm.is_root() ? 1U : 0U}).records[0];
  input.files = all_gather<FilePlan>(comm, input.files).records;
  input.paths = broadcast_strings(comm, input.paths);
  input.summary = broadcast_strings(comm, input.summary);
  input.weights = comm.broadcast(input.weights);
  input.weight_problem = comm.broadcast(input.weight_problem);
  if (input.graph.has_held_row) {
    for (std::string& name : input.held.names) name = comm.broadcast(name);
    input.held.summary_if_edge = broadcast_strings(comm, input.held.summary_if_edge);
  }
  return input;
}

StreamPtr open_body(InputPlan& input, std::size_t file, const GraphOptions& options) {
  const FilePlan& plan = input.files[file];
  StreamPtr stream;
  if (plan.access == FileAccess::kPipe) {
    stream = std::move(input.pipes[file]);
  } else {
    stream = open_input(input.paths[file], record_bytes(plan.format) > 0, options).stream;
    if (plan.rows_span_lines) stream = join_quoted_lines(std::move(stream), plan.table.separator);
  }
  stream->skip(stream->peek(plan.body.offset).size());
  return stream;
}

}  // namespace graphbsp
