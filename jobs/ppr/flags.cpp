#include "jobs/ppr/flags.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "graphbsp/core/error.hpp"
#include "graphbsp/io/vertex_lists.hpp"
#include "src/io/lists/pairs.hpp"

namespace graphbsp {
namespace {

using Recorded = std::optional<Attribute>;

void declare_normalize(Options& options, double& exponent) {
  static constexpr std::pair<std::string_view, double> kWords[] = {
      {"none", 0}, {"sqrt-degree", 0.5}, {"degree", 1}};
  Option& option = options.add_row("--normalize",
                                   "Divide by the ranked vertex's in-degree to this power, against "
                                   "popular vertices; or none, sqrt-degree, degree");
  option.shown_as("X").set = [&exponent, &option](const std::string& text) {
    const auto* named =
        std::ranges::find(kWords, text, [](const auto& word) { return word.first; });
    try {
      exponent = named != std::end(kWords) ? named->second : option.real_number(text);
    } catch (const Error&) {
      throw bad_input("--normalize takes a number, none, sqrt-degree or degree, not {:?}", text);
    }
  };
  option.get = [&exponent] {
    const auto* named =
        std::ranges::find(kWords, exponent, [](const auto& word) { return word.second; });
    return named != std::end(kWords) ? Attribute(std::string(named->first)) : Attribute(exponent);
  };
}

/// Its table is made at the first call, which never comes if the graph has kept the list's factors.
std::function<bool(Vertex)> is_listed(const Graph& graph,
                                      const std::shared_ptr<Buffer<VertexId>>& ids) {
  return [&graph, ids, listed = std::make_shared<Buffer<bool>>()](Vertex vertex) {
    if (listed->empty()) {
      listed->assign(graph.local_count(), false);
      for (const VertexId id : *ids) {
        if (const auto own = graph.find(id)) (*listed)[raw(*own)] = true;
      }
    }
    return (*listed)[raw(vertex)];
  };
}

}  // namespace

void TopFlag::declare(Options& options, const std::string& help) {
  Option& top = options.add_row("--top", help + ", or `all`").shown_as("K");
  top.at_least(1).set = [this, &top](const std::string& text) {
    asked_ = text == "all" ? std::nullopt : std::optional(top.whole_number(text, kMaxVertices));
  };
  top.get = [this] {
    return asked_ ? Attribute(static_cast<std::int64_t>(*asked_)) : Attribute("all");
  };
}

void TopFlag::check(const Options& options) { padded_ = options.text("--output-format") != "tsv"; }

std::uint64_t TopFlag::among(std::uint64_t eligible) const {
  return asked_ && padded_ ? *asked_ : std::min(asked_.value_or(eligible), eligible);
}

void MethodFlags::declare(Options& options) {
  options.add("--restart", ppr_.restart, "The chance of going back to the source at each step")
      .at_least(PprOptions::kMinRestart)
      .at_most(1);
  options.add("--damping", damping_, "The same as --restart 1-X")
      .at_least(0)
      .at_most(1 - PprOptions::kMinRestart);
  // A result records only the options that took effect.
  options.add("--precision", ppr_.precision, "The share of each row that must be right, on average")
      .above(0)
      .at_most(PprOptions::kMaxPrecision)
      .get = [this] { return ppr_.fixed_effort() ? std::nullopt : Recorded(ppr_.precision); };
  options.add_choice("--method", ppr_.method, {"auto", "walks", "push", "exact"},
                     "The cheapest for each source, random walks, forward push or iteration");

  options.begin_group("A fixed effort, in place of --precision");
  options.add("--walks,-w,--walkspersource", ppr_.walks, "Walks from each source")
      .at_least(1)
      .at_most(PprOptions::kMaxWalks);
  options
      .add_flag("--no-refine", "Plain shares of the visits, without the exact last step",
                [this] { ppr_.refine = false; })
      .get = [this] { return ppr_.walks ? Recorded(std::int64_t{!ppr_.refine}) : std::nullopt; };
  options.add("--max-steps", ppr_.max_steps,
              "Count only a walk's first N hops; implies --no-refine");
  options.add("--epsilon", ppr_.epsilon, "Push until each residual is under X times the out-degree")
      .at_least(PprOptions::kFinest)
      .at_most(1);
  options.add("--tolerance", ppr_.tolerance, "The L1 error of --method exact (1e-7)")
      .at_least(PprOptions::kFinest)
      .at_most(1);
}

void MethodFlags::check(Options& options, std::string_view counts_walks) {
  options.at_most_one({"--restart", "--damping"});
  // Rounded, so that --damping 0.85 gives the very bits of --restart 0.15.
  if (damping_) ppr_.restart = std::round((1 - *damping_) * 1e15) / 1e15;
  options.forget("--damping");

  const std::vector<PprOptions::FixedEffort> fixed = ppr_.fixed_efforts();
  const std::string_view fixes_effort = ppr_.method == PprMethod::kExact ? "--method exact"
                                        : !counts_walks.empty()          ? counts_walks
                                        : !fixed.empty()                 ? fixed.front().option
                                                                         : "";
  if (!fixes_effort.empty() && options.given("--precision")) {
    throw bad_input("{} fixes the effort, and --precision chooses it: give one of them",
                    fixes_effort);
  }
  if (!counts_walks.empty() && !ppr_.walks) {
    const PprMethod method = ppr_.settled().method;
    if (method != PprMethod::kAuto && method != PprMethod::kWalks) {
      throw bad_input("{} applies only to --method walks", counts_walks);
    }
    ppr_.walks = PprOptions::kUsualWalks;
  }
  ppr_ = ppr_.settled();
}

std::string MethodFlags::adopt_first_defaults(const Options& options) {
  if (ppr_.fixed_effort() || options.given("--precision")) return {};
  constexpr double kFirstEpsilon = 1e-4;
  const bool push = ppr_.method == PprMethod::kPush;
  if (push) {
    ppr_.epsilon = kFirstEpsilon;
  } else {
    ppr_.walks = PprOptions::kUsualWalks;
  }
  ppr_ = ppr_.settled();
  return push ? fmt::format("--epsilon {}", kFirstEpsilon) : fmt::format("--walks {}", *ppr_.walks);
}

void FilterFlags::declare(Options& options, PprOptions& ppr) {
  options.add_choice("--exclude", ppr.exclude, {"none", "source", "neighbors", "source,neighbors"},
                     "Leave these out of a row");
  options.add("--exclude-pairs", exclude_pairs, "Leave out the pairs `source vertex` of this file")
      .shown_as("FILE")
      .reads_file(Option::Input::kPairs);
  options.add("--only", only, "Rank only the vertices that this file lists")
      .shown_as("FILE")
      .reads_file();
  options.add("--only-side", only_side, "Rank only this side of a bipartite graph").at_most(1);
  declare_normalize(options, ppr.normalize);
}

Footprint FilterFlags::footprint(const GraphShare& share, const SourceFlags& sources) const {
  if (!pair_count)
    pair_count = exclude_pairs.empty() ? 0 : estimate_rows(exclude_pairs, sources.encoding);
  return Footprint{filters() ? share.vertices : 0} + pairs_footprint(share, *pair_count);
}

std::optional<ExcludedPairs> FilterFlags::read_pairs(Run& run, const Sources& sources,
                                                     const SourceFlags& flags) const {
  if (exclude_pairs.empty()) return std::nullopt;
  // Like the graph's own rows, a bipartite graph's pairs join the two sides.
  return ExcludedPairs(run, exclude_pairs, sources, flags, only_side.value_or(1 - flags.side));
}

std::uint64_t FilterFlags::apply(Run& run, const SourceFlags& sources, PprOptions& ppr) const {
  const Graph& graph = run.graph();
  if (!filters()) return graph.facts().vertices;
  const Names* names = graph.names();
  if (only_side && (names == nullptr || !names->bipartite())) {
    throw bad_input("--only-side applies only to a bipartite graph");
  }
  if (only.empty()) {
    ppr.eligible = [&graph, names, side = *only_side](Vertex vertex) {
      return names->side(graph.id(vertex)) == side;
    };
    ppr.eligible_name = fmt::format("side {}", *only_side);
    const std::uint64_t on_side_0 = raw(names->first_of_side_1());
    const std::uint64_t count = *only_side == 0 ? on_side_0 : names->size() - on_side_0;
    if (count == 0) throw bad_input("the graph has no vertex on side {}", *only_side);
    return count;
  }

  const auto listed = std::make_shared<Buffer<VertexId>>(
      read_vertex_list(graph, only, sources.list_options(run, only_side.value_or(kEitherSide))));
  std::sort(listed->begin(), listed->end());
  listed->truncate(std::unique(listed->begin(), listed->end()));
  if (listed->empty()) throw bad_input("--only lists no vertex of the graph");
  ppr.eligible = is_listed(graph, listed);
  ppr.eligible_name = "list ";
  ppr.eligible_name.append(reinterpret_cast<const char*>(listed->data()),
                           listed->size() * sizeof(VertexId));
  return listed->size();
}

}  // namespace graphbsp
