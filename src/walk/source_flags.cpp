#include "graphbsp/core/error.hpp"
#include "graphbsp/walk/sources.hpp"

namespace graphbsp {

void SourceFlags::declare(Options& options, bool with_seed_sets) {
  options.add("--source", typed, "The sources").shown_as("ID").stored_as("source_ids");
  options.add("--sources", list, "A file that lists them, or `all`").shown_as("FILE").reads_file();
  options.add("--first-source,--firstsource,-f", first, "The existing ids from this one upwards")
      .shown_as("ID");
  options.add("--num-sources,--nsources,-s", count, "How many of those").at_least(1);
  if (with_seed_sets) {
    options
        .add("--seed-sets", seed_sets,
             "Lines `set vertex [weight]`, or a .gmt file: one row for each set")
        .shown_as("FILE")
        .reads_file(Option::Input::kSeedSets);
  }
  options.add("--source-side", side, "In a bipartite graph, the side that the sources are on")
      .at_most(1);
  options.add_choice("--missing", missing, {"refuse", "skip"},
                     "For listed vertices that the graph lacks");
}

void SourceFlags::check(Options& options, const GraphOptions& graph) {
  options.at_most_one({"--source", "--sources", "--first-source"});
  options.at_most_one({"--source", "--sources", "--num-sources"});
  const bool range = !first.empty() || count.has_value();
  if (!seed_sets.empty() && (range || !typed.empty() || !list.empty())) {
    throw bad_input("--seed-sets takes the place of the other ways to choose sources");
  }
  if (range || !typed.empty()) {
    list.clear();
  } else if (list.empty() && seed_sets.empty()) {
    throw bad_input("choose the sources: --source ID..., --sources FILE or --sources all");
  }
  encoding = graph.encoding;
  // A run that refuses has left nothing out, so its checkpoints and parts need not name the option.
  if (missing == Missing::kRefuse) options.forget("--missing");
}

ListOptions SourceFlags::list_options(Run& run, int list_side) const {
  return {list_side, encoding, missing, [&run](const std::string& line) { run.note(line); }};
}

ListSize SourceFlags::list_size() const {
  const std::string& file = seed_sets.empty() ? list : seed_sets;
  if (!measured)
    measured = file.empty() || list == "all" ? ListSize{}
                                             : measure_list(file, encoding, !seed_sets.empty());
  return *measured;
}

std::uint64_t SourceFlags::expected_count(const GraphShare& share) const {
  if (list == "all") return share.graph.vertices;
  return count ? std::min(*count, share.graph.vertices) : typed.size() + list_size().rows;
}

std::uint64_t SourceFlags::bytes(const GraphShare& share) const {
  // Every rank holds a list, which grows by halves. A member is held as it was read, with its set
  // and weight, and again in its set's order.
  const std::uint64_t entry_bytes = seed_sets.empty() ? 12 : 72;
  return std::min(expected_count(share), share.vertices) * sizeof(Vertex) +
         list_size().entries * entry_bytes;
}

}  // namespace graphbsp
