// A job's options against those that the graph was prepared with.
#include <algorithm>

#include "graphbsp/core/error.hpp"
#include "src/io/prepared/open.hpp"
#include "src/io/read/read_graph.hpp"
#include "src/io/repeats.hpp"

namespace graphbsp {
namespace {

/// Whether it was prepared with --repeats. Only the summary's last line records that.
bool has_merged_repeats(const std::vector<std::string>& notes) {
  return notes.back().contains("--repeats");
}

}  // namespace

using namespace prepared;

bool PreparedGraph::is_named_by(const GraphOptions& options) {
  return options.files.size() == 1 && hdf5::is_hdf5(options.files[0]);
}

PreparedGraph::PreparedGraph(const GraphOptions& options)
    : options_(options), header_(read_header(options.files[0])), facts_(header_.graph_facts()) {
  refuse_contradictions();
  if (options.repeats) facts_.in_edges_stored = false;  // the job merges the out-edges itself
  options_.keep_duplicates |= header_.facts.keep_duplicates != 0;
  if (options.weights != WeightUse::kIgnored) return;
  facts_.weights = WeightWidth::kNone;
  merge_repeats_ = header_.facts.repeats_kept > 0 && !options_.keep_duplicates;
  if (!merge_repeats_) return;
  facts_.repeats_merged = header_.facts.repeats_kept;
  facts_.edges -= facts_.repeats_merged;
}

void PreparedGraph::refuse_contradictions() const {
  const Facts& facts = header_.facts;
  const std::vector<std::string>& notes = header_.notes;
  const auto require = [&](bool agrees, std::string_view option) {
    if (agrees) return;
    throw bad_input(
        "{} contradicts how {} was prepared: leave it out, or give it to `graphbsp "
        "partition`; `graphbsp show` describes the graph",
        option, header_.file);
  };
  const auto same_if_given = [](const std::string& given, const std::string& stored) {
    return given.empty() || given == stored;
  };
  const GraphOptions& given = options_;
  require(!given.undirected || facts.undirected != 0, "--undirected");
  require(!given.reverse || facts.reverse != 0 || facts.undirected != 0, "--reverse");
  require(
      !given.keep_duplicates || facts.keep_duplicates != 0 || facts.weight_bytes > 0,
      given.expected_edges ? "--edgeNum, with which repeated edges count," : "--keep-duplicates");
  const bool merged = has_merged_repeats(notes);
  require(!given.repeats || !merged || notes.back().ends_with(describe_rule(*given.repeats)),
          "--repeats");
  require(!given.keep_duplicates || !merged, "--keep-duplicates");
  require(!given.names || facts.names != 0, "--names");
  require(!given.bipartite || facts.bipartite != 0, "--bipartite");
  require(given.expected_edges.value_or(facts.records) == facts.records, "--edgeNum");
  require(!given.format || name_of(*given.format) == notes[kFormat], "--format");
  require(given.header != (facts.header == 0), given.header == true ? "--header" : "--no-header");
  require(same_if_given(given.columns, notes[kColumns]) ||
              notes[kColumns].starts_with(given.columns + ","),
          "--columns");
  require(same_if_given(given.encoding, notes[kEncoding]), "--encoding");
  require(same_if_given(given.vertices_file, notes[kVerticesFile]), "--vertices");
  require(given.num_vertices.value_or(facts.num_vertices) == facts.num_vertices, "--num-vertices");

  if (given.weights >= WeightUse::kIfPresent && !notes[kWeightsLeftOut].empty()) {
    throw bad_input("this job uses weights, but {} was prepared without them, as {}", header_.file,
                    notes[kWeightsLeftOut]);
  }
  require(given.weights != WeightUse::kRequired || facts.weight_bytes > 0, "--weighted");
}

GraphShare PreparedGraph::share(int ranks) const {
  const Placement placement(header_.shards, ranks);
  return {facts_, ranks, std::ranges::max(header_.vertices_of(placement)),
          std::ranges::max(header_.edges_of(placement)), header_.facts.wide_ids != 0};
}

InputReport PreparedGraph::report() const {
  const Facts& facts = header_.facts;
  const std::vector<std::string>& notes = header_.notes;
  InputReport report;
  report.records = facts.records;
  report.sources = header_.starts;
  report.weights_left_out = notes[kWeightsLeftOut];
  GraphOptions& effective = report.effective = options_;
  effective.format = format_named(notes[kFormat]);
  effective.undirected = facts.undirected != 0;
  effective.reverse = facts.reverse != 0;
  effective.names = facts.names != 0;
  effective.bipartite = facts.bipartite != 0;
  effective.columns = notes[kColumns];
  effective.encoding = notes[kEncoding];
  effective.vertices_file = notes[kVerticesFile];
  if (effective.format == GraphFormat::kEdgeList) effective.header = facts.header != 0;
  if (facts.num_vertices > 0) effective.num_vertices = facts.num_vertices;
  report.summary = {fmt::format("format: prepared graph, from {}{}", notes[kSource],
                                effective.reverse ? ", reversed" : ""),
                    describe_ids(effective),
                    fmt::format("weights: {}", facts.weight_bytes == 0 ? "none"
                                               : facts_.weighted()     ? "stored, used"
                                                                       : "stored, not used"),
                    describe_repeats(facts_, options_.keep_duplicates)};
  if (has_merged_repeats(notes)) report.summary.back() = notes.back();
  for (const std::string& note : notes) {
    if (note.starts_with("columns: ")) report.summary.insert(report.summary.begin() + 1, note);
  }
  return report;
}

}  // namespace graphbsp
