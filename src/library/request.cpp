#include "src/library/request.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <cmath>

#include "graphbsp/core/error.hpp"
#include "src/io/bytes/decompress.hpp"
#include "src/library/machine.hpp"

namespace graphbsp {
namespace fs = std::filesystem;
namespace {

using Scope = Option::Scope;

constexpr int kMaxRanks = 65536;

/// "wiki" for data/wiki.txt.gz
std::string stem_of(const std::string& graph) {
  if (is_standard_input(graph)) return "stdin";
  fs::path name = fs::absolute(graph).lexically_normal();
  return unpacked_name(name.has_filename() ? name : name.parent_path()).stem();
}

Part parse_part(const std::string& text) {
  Part part{0, 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, part.index).ptr;
  if (*slash != '/' || std::from_chars(slash + 1, end, part.count).ptr != end || part.index < 1 ||
      part.index > part.count) {
    throw bad_input("--part needs I/N with I from 1 to N, such as 1/8, not '{}'", text);
  }
  return part;
}

/// "512M", "1.5G" or "8GiB", in powers of 1024. A bare number is bytes.
std::uint64_t parse_size(const std::string& text) {
  double number = 0;
  const char* end = text.data() + text.size();
  std::string unit(std::from_chars(text.data(), end, number).ptr, end);
  std::erase(unit, ' ');
  boost::to_lower(unit);
  const std::size_t power = std::string_view("bkmgt").find(unit.empty() ? 'b' : unit[0]);
  const std::string rest = unit.substr(std::min<std::size_t>(1, unit.size()));
  if (power != std::string::npos && (rest.empty() || rest == "b" || rest == "ib")) {
    const double bytes = std::ldexp(number, static_cast<int>(10 * power));
    if (bytes >= 1 && bytes < 0x1p60) return static_cast<std::uint64_t>(bytes);
  }
  throw bad_input("--memory needs a size such as 512M or 8G, not '{}'", text);
}

}  // namespace

Request::Request(Job& job) : job_(job), info_(job.info()) {
  settings.job = info_.name;
  options.begin_group("Options of " + info_.name);
  job.declare(options);
  job_options = options.rows().size();
  declare_graph();
  for (std::size_t row = job_options; row < options.rows().size(); ++row) {
    options.rows()[row].scoped(Scope::kGraph);
  }
  declare_output();
  declare_running();
}

void Request::declare_graph() {
  options.begin_group("The graph");
  options
      .add("--graph,-g,--input", graph.files,
           "Files, a folder of part files, - for standard input, or a prepared graph")
      .shown_as("FILE")
      .reads_file(Option::Input::kGraph);
  Option& format = options.add_row(
      "--format,--filetype,-t",
      "edgelist, adjlist, neighbors, dijkstra, sif, mtx, metis, dimacs, bin, bin-weighted, "
      "bin-degree, npy, parquet");
  format.shown_as("NAME").set = [this](const std::string& name) {
    graph.format = format_named(boost::to_lower_copy(name));
  };
  format.get = [this]() -> std::optional<Attribute> {
    if (!graph.format) return std::nullopt;
    return std::string(name_of(*graph.format));
  };
  options.add("--undirected", graph.undirected, "Follow each edge both ways");
  options.add("--reverse", graph.reverse, "Follow each edge backwards");
  options.add_flag("--weighted", "Use the edges' weights",
                   [this] { graph.weights = WeightUse::kRequired; });
  options.add("--columns", graph.columns, "By header name or by number, from 1")
      .shown_as("SRC,DST[,WEIGHT]");
  options.add("--header", graph.header, "The first row is a header");
  options.add_flag("--no-header", "The first row is an edge", [this] { graph.header = false; });
  options.add("--names", graph.names, "Vertices are names, even those that look like numbers");
  options.add("--encoding", graph.encoding, "Of text that is neither UTF-8 nor marked UTF-16")
      .shown_as("NAME");
  options.add("--bipartite", graph.bipartite, "The two columns are separate id spaces");
  options.add("--vertices", graph.vertices_file, "Add the vertices in the first column")
      .shown_as("FILE")
      .stored_as("vertices_file")
      .reads_file();
  options.add("--num-vertices,--vertexNum", graph.num_vertices, "Add the vertices 0 to N-1");
  options.add("--edgeNum", graph.expected_edges, "The number of edges that the file must hold")
      .stored_as("edge_num");
  options.add("--keep-duplicates", graph.keep_duplicates, "Count a repeated edge each time");
  Option& repeats =
      options.add_row("--repeats", "The weight of an edge that is listed more than once");
  repeats.one_of({kRepeatsNames.begin(), kRepeatsNames.end()}).set =
      [this](const std::string& name) {
        graph.repeats =
            static_cast<Repeats>(std::ranges::find(kRepeatsNames, name) - kRepeatsNames.begin());
      };
  repeats.get = [this]() -> std::optional<Attribute> {
    if (!graph.repeats) return std::nullopt;
    return std::string(kRepeatsNames[raw(*graph.repeats)]);
  };
}

void Request::declare_output() {
  options.begin_group("The result");
  options
      .add("--output,-o", settings.output.path,
           info_.shape == ResultShape::kOwnFile
               ? "An HDF5 file (default GRAPH." + info_.name + ".h5)"
               : "HDF5 for .h5 and .hdf5, else TSV; - prints (default GRAPH." + info_.name + ".h5)")
      .shown_as("FILE");
  settings.output.format = ResultFormat::kHdf5;
  if (info_.shape == ResultShape::kOwnFile) return;
  std::vector<std::string> formats(kResultFormatNames.begin(), kResultFormatNames.end());
  if (info_.shape != ResultShape::kRankings) formats.resize(raw(ResultFormat::kDrunkardMob));
  options.add_choice("--output-format", settings.output.format, formats,
                     "Whatever the output's name says");
  if (info_.shape == ResultShape::kPerVertex) return;
  options.add_row("--part", "Compute the Ith of N shares of the rows; merge joins them")
      .shown_as("I/N")
      .set = [this](const std::string& text) { settings.part = parse_part(text); };
}

void Request::declare_running() {
  options.begin_group("Running");
  options.add("--seed", settings.seed, "Of all random choices");
  options.add("--threads", threads, "For each rank (default the cores that it has to itself)")
      .at_least(1)
      .at_most(kMaxThreads)
      .scoped(Scope::kGraph);
  if (info_.least_team > 0) {
    options
        .add("--team-size", team_size, "Ranks that share a copy of the graph (default by memory)")
        .at_least(1)
        .at_most(kMaxRanks);
  }
  Option& limit =
      options.add("--memory", memory, "A rank's peak, such as 8G (default its share of the node)");
  limit.scoped(Scope::kGraph).shown_as("SIZE").set = [this](const std::string& text) {
    memory = parse_size(text);
  };
  options.add("--scratch", scratch, "For what does not fit (default $TMPDIR, else /var/tmp)")
      .shown_as("DIR")
      .scoped(Scope::kGraph);
  options.add_choice("--edges", edges, {"auto", "memory", "disk"}, "Where the edges are kept")
      .stored_as("edges_in")
      .scoped(Scope::kGraph);
  options.add("--dry-run", dry_run, "Print the memory, scratch and output that the run would take")
      .scoped(Scope::kCommandLine);
  options.add("--ranks", planned_ranks, "The ranks that --dry-run plans for")
      .at_least(1)
      .at_most(kMaxRanks)
      .scoped(Scope::kCommandLine);
  options
      .add("--checkpoint", settings.checkpoint_folder,
           "Save progress there, also on SIGUSR1 and SIGTERM; the same command resumes")
      .shown_as("DIR");
  options.add("--checkpoint-every", settings.checkpoint_seconds, "0 saves after every superstep")
      .shown_as("SECONDS")
      .at_least(0);
  options.add("--quiet,-q", quiet_, "Print only errors and warnings").scoped(Scope::kBoth);
  options.add("--verbose,-v", verbose_, "Print a line for each superstep").scoped(Scope::kBoth);
}

void Request::check() {
  if (graph.files.empty()) throw bad_input("--graph is required; see --help");
  options.at_most_one({"--header", "--no-header"});
  options.at_most_one({"--repeats", "--keep-duplicates"});
  options.at_most_one({"--quiet", "--verbose"});
  if (!dry_run) options.refuse("--ranks", "goes with --dry-run; mpirun -np N starts N ranks");
  if (settings.checkpoint_folder.empty()) {
    options.refuse("--checkpoint-every", "needs --checkpoint DIR");
    options.forget("--checkpoint-every");
  }
  for (const char* name : {"--dry-run", "--quiet", "--verbose"}) options.forget(name);
  settings.verbosity = verbose_ ? Verbosity::kVerbose : Verbosity::kNormal;
  if (quiet_) settings.verbosity = Verbosity::kQuiet;
  settle_output();
  job_.check(options, graph);
}

void Request::settle_output() {
  Destination& output = settings.output;
  const bool own_file = info_.shape == ResultShape::kOwnFile;
  if (!output.path.empty()) output.memory = nullptr;
  if (output.memory != nullptr) {
    if (own_file) throw bad_input("{} makes a file, and needs --output", info_.name);
    for (const char* name : {"--output-format", "--checkpoint"}) {
      options.refuse(name, "needs --output");
    }
  } else if (output.path.empty()) {
    constexpr std::array kEndings{"h5", "tsv", "bin"};
    const Part part = settings.part;
    output.path =
        fmt::format("{}.{}{}.{}", stem_of(graph.files[0]), info_.name,
                    part.count > 1 ? fmt::format(".{}-of-{}", part.index, part.count) : "",
                    kEndings[raw(output.format)]);
    output.overwrite = false;
  } else if (own_file || !options.given("--output-format")) {
    output.format = format_for(output.path);
  }
  if (own_file && output.format != ResultFormat::kHdf5) {
    throw bad_input("{} writes HDF5: give --output a name that ends in .h5", info_.name);
  }
}

Attributes Request::attributes() const {
  Attributes attributes;
  for (const Option& option : options.rows()) {
    if (std::optional<Attribute> value = option.get())
      attributes[option.attribute] = std::move(*value);
  }
  return attributes;
}

std::vector<std::string> Request::inputs() const {
  std::vector<std::string> names;
  for (const Option& option : options.rows()) {
    const std::optional<Attribute> value = option.get();
    if (option.input == Option::Input::kNone || !value) continue;
    if (const auto* many = std::get_if<std::vector<std::string>>(&*value)) {
      names.append_range(*many);
    } else {
      names.push_back(to_text(*value));
    }
  }
  return names;
}

}  // namespace graphbsp
