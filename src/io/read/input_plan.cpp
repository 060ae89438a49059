#include "src/io/read/input_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "graphbsp/comm/exchange.hpp"
#include "src/io/bytes/decode.hpp"
#include "src/io/bytes/decompress.hpp"
#include "src/io/read/list_files.hpp"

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

class Planner {
 public:
  Planner(const GraphOptions& options, InputPlan& input) : options_(options), input_(input) {}

  void plan() {
    const bool binary = record_bytes(options_.format.value_or(GraphFormat::kEdgeList)) > 0;
    if (binary && !options_.encoding.empty() && options_.vertices_file.empty()) {
      throw bad_input("--encoding is for text, and --format {} is binary",
                      name_of(*options_.format));
    }
    input_.paths = list_files(options_);
    for (const std::string& path : input_.paths) {
      Opened opened = open_input(path, binary, options_);
      const Inspection inspection = inspect(opened.stream, options_, first_ ? &*first_ : nullptr);
      if (inspection.plan.access != FileAccess::kNothing) join(path, inspection, opened);
      add(path, inspection.plan, std::move(opened));
    }
    GraphPlan& graph = input_.graph;
    graph.bipartite |= options_.bipartite;
    graph.undirected |= options_.undirected || graph.bipartite;
    graph.names |= options_.names || graph.bipartite;
    if (first_) describe();
    if (options_.vertices_file.empty()) return;
    Opened opened = open_input(options_.vertices_file, false, options_);
    FilePlan edges = first_ ? first_->plan : FilePlan{};
    edges.table.names = graph.names;
    const FilePlan plan = inspect_vertex_file(opened.stream, options_, edges).plan;
    input_.paths.push_back(options_.vertices_file);
    add(options_.vertices_file, plan, std::move(opened));
  }

 private:
  void add(const std::string& path, FilePlan plan, Opened opened) {
    std::error_code error;
    // /dev/fd/3 is another file on each rank.
    const bool regular = !is_standard_input(path) && !path.starts_with("/dev/fd/") &&
                         !path.starts_with("/proc/") && fs::is_regular_file(path, error);
    if (regular) plan.file_bytes = fs::file_size(path, error);
    plan.mark_bytes = opened.decoding.mark_bytes;
    // A METIS line's vertex is its place in the file, so someone must count from the top.
    const bool as_stored = opened.compression.empty() && opened.decoding.encoding.empty() &&
                           !plan.rows_span_lines && plan.format != GraphFormat::kMetis;
    if (plan.access != FileAccess::kNothing) {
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
    if (!first_) {
      first_ = file;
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
          false,
          {plan.table.keys[0], plan.table.keys[1], plan.weighted ? plan.table.weight : kNoColumn},
          file.table ? file.table->counts : std::nullopt};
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

  void describe() {
    const FilePlan& plan = first_->plan;
    std::string format = fmt::format("format: {}{}", name_of(plan.format), packing_);
    if (input_.paths.size() > 1) format += fmt::format(", in {} files", input_.paths.size());
    if (!first_->table) return input_.summary.push_back(format);

    const Table& table = *first_->table;
    input_.graph.header = table.header_line > 0;
    input_.summary.push_back(
        fmt::format("{}, separated by {}", format, separator_name(plan.table.separator)));
    std::string header =
        table.header_line == 0 ? "header: none" : fmt::format("header: line {}", table.header_line);
    if (input_.paths.size() > 1) header += fmt::format(" ({} of the files have one)", headers_);
    if (table.titles > 0) header += fmt::format("; title rows skipped: {}", table.titles);
    input_.summary.push_back(header);
    input_.summary.push_back(fmt::format("columns: source in {}, target in {}",
                                         describe_column(table, plan.table.keys[0]),
                                         describe_column(table, plan.table.keys[1])));
  }

  const GraphOptions& options_;
  InputPlan& input_;
  std::optional<Inspection> first_;
  std::string first_path_;
  std::string packing_;
  std::size_t headers_ = 0;
};

}  // namespace

std::vector<std::string> broadcast_strings(Communicator& comm,
                                           const std::vector<std::string>& strings) {
  NameList list;
  for (std::size_t i = 0; i < strings.size() && comm.is_root(); ++i) list.push_back(strings[i]);
  list = NameList(all_gather(comm, list.text()).records);
  std::vector<std::string> all(list.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = list[i];
  return all;
}

InputPlan plan_input(Communicator& comm, const GraphOptions& options) {
  InputPlan input;
  if (comm.is_root()) Planner(options, input).plan();
  input.graph = all_gather<GraphPlan>(comm, {&input.graph, comm.is_root() ? 1U : 0U}).records[0];
  input.files = all_gather<FilePlan>(comm, input.files).records;
  input.paths = broadcast_strings(comm, input.paths);
  input.summary = broadcast_strings(comm, input.summary);
  input.weights = comm.broadcast(input.weights);
  input.weight_problem = comm.broadcast(input.weight_problem);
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
