#include "src/io/read/read_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/io/memory_table.hpp"
#include "src/io/formats/headers.hpp"
#include "src/io/names/order_names.hpp"
#include "src/io/read/padded_ids.hpp"
#include "src/io/read/pieces.hpp"
#include "src/io/read/share_out.hpp"

namespace graphbsp {
namespace {

/// The least that a vertex costs while the graph is built: its id, its offset and its word.
constexpr std::uint64_t kVertexBytes = 12;
constexpr std::uint64_t kNamedVertexBytes = 64;

std::string graph_name(const GraphOptions& options) {
  return display_name(options.files[0]) + (options.files.size() > 1 ? " and the other files" : "");
}

void check_options(const InputPlan& input, const GraphOptions& options) {
  const bool has_data =
      std::any_of(input.files.begin(), input.files.end(), [](const FilePlan& plan) {
        return plan.access != FileAccess::kNothing && !plan.vertices_only;
      });
  if (options.weights >= WeightUse::kIfPresent && !input.weight_problem.empty()) {
    throw bad_input("{}", input.weight_problem);
  }
  if (options.weights == WeightUse::kRequired && has_data && !input.graph.weighted) {
    throw bad_input("weights are asked for, but {} has none{}", graph_name(options),
                    is_table(input.graph.format)
                        ? "; if a column holds them, give --columns SRC,DST,WEIGHT"
                        : "");
  }
  if (options.num_vertices && input.graph.names) {
    throw bad_input(
        "--num-vertices adds the ids 0 to N-1, but the vertices of {} are names; list "
        "them with --vertices",
        graph_name(options));
  }
  if (options.num_vertices > kMaxVertices) {
    throw bad_input("--num-vertices {}: the limit is {}", *options.num_vertices, kMaxVertices);
  }
}

/// Adds this rank's share of `count` ids from `first` on.
void add_range(const Communicator& comm, std::uint64_t first, std::uint64_t count, int side,
               const std::string& whose, const GraphPlan& graph, EdgeSink& sink) {
  const std::uint64_t bytes =
      count / comm.size() * (graph.names ? kNamedVertexBytes : kVertexBytes);
  if (bytes > memory::budget()) {
    throw bad_input(
        "{} declares {} vertices, which need at least {} a rank, and there are {}: "
        "check the count, raise --memory or add ranks",
        whose, count, format_bytes(bytes + memory::overhead()), format_bytes(memory::limit()));
  }
  const std::uint64_t end = share_begin(count, comm.rank() + 1, comm.size());
  for (std::uint64_t i = share_begin(count, comm.rank(), comm.size()); i < end; ++i) {
    sink.add_vertex(static_cast<VertexId>(first + i), side);
  }
}

/// Adds this rank's share of a table with a column for each side.
void add_listed(const Communicator& comm, const MemoryTable& table, const GraphPlan& graph,
                EdgeSink& sink) {
  std::string spare;
  for (int side = 0; side < std::ssize(table.columns); ++side) {
    const MemoryColumn& column = table.columns[side];
    const std::uint64_t end = share_begin(column.rows, comm.rank() + 1, comm.size());
    for (std::uint64_t row = share_begin(column.rows, comm.rank(), comm.size()); row < end; ++row) {
      const std::string_view text = column.text(row, spare);
      if (graph.names) {
        sink.add_vertex(stored_name(text, "--vertices: "), side);
      } else if (const std::optional<VertexId> id = try_id(text)) {
        sink.add_vertex(*id);
      } else {
        throw bad_input("--vertices: {} is no id of this graph, whose ids are whole numbers",
                        shown(text));
      }
    }
  }
}

void add_declared_vertices(const Communicator& comm, const InputPlan& input,
                           const GraphOptions& options, EdgeSink& sink) {
  for (std::size_t file = 0; file < input.files.size(); ++file) {
    const std::optional<DeclaredCounts>& declared = input.files[file].declared;
    if (!declared) continue;
    const std::string name = display_name(input.paths[file]);
    add_range(comm, 1, declared->rows, 0, name, input.graph, sink);
    if (input.graph.bipartite) add_range(comm, 1, declared->columns, 1, name, input.graph, sink);
  }
  if (const MemoryTable* table = find_table(options.vertices_file)) {
    add_listed(comm, *table, input.graph, sink);
  }
  add_range(comm, 0, options.num_vertices.value_or(0), 0, "--num-vertices", input.graph, sink);
}

bool has_either(const NameTable& table, const std::array<std::string, 2>& names, bool bipartite) {
  bool found = false;
  for (std::size_t part = 0; part < NameTable::kParts && !found; ++part) {
    table.for_each(part, [&](std::size_t, std::string_view name) {
      name.remove_prefix(bipartite ? 1 : 0);
      found |= name == names[0] || name == names[1];
    });
  }
  return found;
}

/// Collective. Now that all other names are known, decides whether the held-back first row is a
/// header or an edge, or throws a question if that is still unclear.
void settle_held_row(Communicator& comm, InputPlan& input, const NameTable& names,
                     PieceParser& parser) {
  parser.flush();
  const bool recurs = comm.any(has_either(names, input.held.names, input.graph.bipartite));
  std::uint64_t copies = 1;
  std::uint64_t others = 0;
  for (const ParseCounts& tally : parser.totals(comm)) {
    copies += tally.header_copies;
    others += tally.edges;
  }
  const HeldRow& row = input.held.row;
  const bool is_edge = recurs ? row.edge_if_names_recur : others == 0 && !row.header_otherwise;
  if (comm.is_root() && !is_edge && (recurs || !row.header_otherwise))
    throw bad_input("{}", row.question);
  if (!comm.any(comm.is_root() && is_edge)) return;
  input.graph.header = false;
  input.summary = input.held.summary_if_edge;
  if (comm.is_root()) {
    FilePlan& plan = input.files[input.held.file];
    plan.table.header_bytes = 0;
    plan.table.hash_begins_name = true;
    plan.body.lines_before = row.line - 1;
    Buffer<char> line(row.text + '\n');
    const std::string_view text = pad(line);
    while (copies-- > 0 && !parser.failed()) parser.parse({input.held.file, 0}, text);
  }
  parser.settle(comm);
}

GraphOptions effective_options(GraphOptions options, const GraphPlan& graph, bool weighted) {
  options.format = graph.format;
  options.undirected = graph.undirected;
  options.names = graph.names;
  options.bipartite = graph.bipartite;
  if (graph.format == GraphFormat::kEdgeList) options.header = graph.header;
  if (is_table(graph.format) && options.columns.empty()) {
    options.columns = fmt::format("{},{}", graph.columns[0] + 1, graph.columns[1] + 1);
    if (weighted) options.columns += fmt::format(",{}", graph.columns[2] + 1);
  }
  return options;
}

void describe(const InputPlan& input, bool weighted, InputReport& report) {
  report.summary = input.summary;
  report.summary.push_back(describe_ids(report.effective));
  std::string weights = "none";
  if (!report.weights_left_out.empty()) {
    weights = "left out, as " + report.weights_left_out;
  } else if (!input.weights.empty()) {
    weights = input.weights + (weighted ? ", used" : ", not used");
  } else if (!input.weight_problem.empty()) {
    weights = "not used";
  }
  report.summary.push_back("weights: " + weights);
}

}  // namespace

ReadGraph read_graph(Communicator& comm, const GraphOptions& options, const Progress& progress,
                     bool hash_names) {
  InputPlan input = plan_input(comm, options);
  check_options(input, options);
  const GraphPlan& graph = input.graph;

  ReadGraph read;
  EdgeLog& log = *read.raw.log;
  InputReport& report = read.report;
  std::unique_ptr<NameTable> table = graph.names ? std::make_unique<NameTable>() : nullptr;
  read.raw.names_hashed = table && hash_names;
  if (read.raw.names_hashed) table->hash_only();
  PieceParser parser(input, log, table.get(), options.weights == WeightUse::kIfUsable);
  parse_files(comm, input, options, parser, progress);
  if (graph.has_held_row && !hash_names) settle_held_row(comm, input, *table, parser);

  if (options.weights == WeightUse::kIfUsable) {
    report.weights_left_out =
        input.weight_problem.substr(0, input.weight_problem.find(". The first"));
  }
  const std::vector<ParseCounts> tallies = parser.totals(comm);
  for (std::size_t file = 0; file < tallies.size(); ++file) {
    const std::string name = display_name(input.paths[file]);
    check_counts(name, input.files[file], tallies[file]);
    report.records += tallies[file].edges;
    if (tallies[file].unusable_weights > 0) {
      report.weights_left_out = name + " has weights that are negative, missing or no numbers";
    }
  }
  if (options.expected_edges && *options.expected_edges != report.records) {
    throw bad_input("--edgeNum is {}, but {} has {} edges", *options.expected_edges,
                    graph_name(options), report.records);
  }
  if (report.records == 0)
    throw bad_input("the graph is empty: {} has no edges", graph_name(options));
  if (graph.counts && graph.counts->edges == report.records - 1) {
    read.suspected_vertex_count = graph.counts->vertices;
    read.suspicion = fmt::format(
        "{}, line {}: this row is ambiguous: it could be an edge, or the counts of {} vertices and "
        "{} edges. Give --header to skip it, or --no-header to keep it as an edge",
        display_name(input.paths[0]), graph.counts->line, graph.counts->vertices,
        graph.counts->edges);
  }

  add_declared_vertices(comm, input, options, parser.sink());
  Buffer<VertexId> starts = parser.flush();
  if (!table) refuse_two_spellings(comm, log, parser.odd_spellings(), graph_name(options));
  if (table && !hash_names) {
    const OrderedNames ordered = order_names(comm, std::move(table), graph.bipartite);
    log.relabel(ordered.ids);
    for (VertexId& start : starts) start = ordered.ids[raw(start)];
    read.raw.names = ordered.names;
  }
  starts = all_gather<VertexId>(comm, starts).records;
  std::sort(starts.begin(), starts.end());
  report.sources.assign(starts.begin(), std::unique(starts.begin(), starts.end()));

  const bool weighted = graph.weighted && report.weights_left_out.empty();
  if (!weighted) log.drop_weights();
  read.raw.undirected = graph.undirected;
  read.raw.reverse = options.reverse;
  read.raw.keep_duplicates = options.keep_duplicates;
  report.effective = effective_options(options, graph, weighted);
  describe(input, weighted, report);
  return read;
}

std::string describe_ids(const GraphOptions& effective) {
  if (effective.bipartite) return "ids: names, on two sides";
  return effective.names ? "ids: names" : "ids: numbers";
}

std::string describe_repeats(const GraphFacts& facts, bool keep_duplicates) {
  if (facts.weighted() || keep_duplicates) return "repeated edges: each one counts";
  return fmt::format("repeated edges: {} merged", facts.repeats_merged);
}

void conclude(ReadGraph& read, const GraphFacts& facts) {
  // The row itself may have added two vertices, and the count may include some without edges.
  const std::optional<std::uint64_t> count = read.suspected_vertex_count;
  if (count && *count + 2 >= facts.vertices && *count <= 2 * facts.vertices) {
    throw bad_input("{}", read.suspicion);
  }
  read.report.summary.push_back(describe_repeats(facts, read.report.effective.keep_duplicates));
}

}  // namespace graphbsp
