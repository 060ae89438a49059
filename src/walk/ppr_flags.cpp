#include "graphbsp/walk/ppr_flags.hpp"

#include <cmath>
#include <memory>

#include "graphbsp/core/error.hpp"
#include "graphbsp/io/vertex_lists.hpp"

namespace graphbsp {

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

void MethodFlags::declare(Options& options, PprOptions& ppr) {
  constexpr double kFinest = 1e-13;  // about the unit in which masses are summed
  options.add("--restart", ppr.restart, "The chance of going back to the source at each step")
      .at_least(PprOptions::kMinRestart)
      .at_most(1);
  options.add("--damping", damping, "The same as --restart 1-X")
      .at_least(0)
      .at_most(1 - PprOptions::kMinRestart);
  options.add_choice("--method", ppr.method, {"walks", "push", "exact"},
                     "Random walks, forward push or power iteration");
  options.add("--walks,-w,--walkspersource", ppr.walks, "Walks from each source")
      .at_least(1)
      .at_most(PprOptions::kMaxWalks);
  options.add("--no-refine", no_refine, "Plain shares of the visits, without the exact last step");
  options.add("--max-steps", ppr.max_steps,
              "Count only a walk's first N hops; implies --no-refine");
  options.add("--epsilon", ppr.epsilon, "Push until each residual is under X times the out-degree")
      .at_least(kFinest)
      .at_most(1);
  options.add("--tolerance", ppr.tolerance, "The L1 error of --method exact")
      .at_least(kFinest)
      .at_most(1);
}

void MethodFlags::check(Options& options, PprOptions& ppr) const {
  options.at_most_one({"--restart", "--damping"});
  // Rounded, so that --damping 0.85 gives the very bits of --restart 0.15.
  if (damping) ppr.restart = std::round((1 - *damping) * 1e15) / 1e15;
  options.forget("--damping");
  ppr.refine = !no_refine;
  const auto only_for = [&](PprMethod method, std::string_view word, std::string_view name) {
    if (ppr.method == method) return;
    options.refuse(name, fmt::format("applies only to --method {}", word));
    options.forget(name);
  };
  for (const char* name : {"--walks", "--no-refine", "--max-steps"}) {
    only_for(PprMethod::kWalks, "walks", name);
  }
  only_for(PprMethod::kPush, "push", "--epsilon");
  only_for(PprMethod::kExact, "exact", "--tolerance");
}

void FilterFlags::declare(Options& options) {
  options.add("--only", only, "Rank only the vertices that this file lists")
      .shown_as("FILE")
      .reads_file();
  options.add("--only-side", only_side, "Rank only this side of a bipartite graph").at_most(1);
}

std::uint64_t FilterFlags::apply(const Graph& graph, const std::string& encoding,
                                 PprOptions& ppr) const {
  if (!filters()) return graph.facts().vertices;
  const Names* names = graph.names();
  if (only_side && (names == nullptr || !names->bipartite())) {
    throw bad_input("--only-side applies only to a bipartite graph");
  }
  auto passes = std::make_shared<Buffer<bool>>(graph.local_count(), false);
  if (only.empty()) {
    for (std::uint32_t slot = 0; slot < graph.local_count(); ++slot) {
      (*passes)[slot] = names->side(graph.id(Vertex{slot})) == *only_side;
    }
  } else {
    for (const VertexId id :
         read_vertex_list(graph, only, {only_side.value_or(kEitherSide), encoding})) {
      if (const auto vertex = graph.find(id)) (*passes)[raw(*vertex)] = true;
    }
  }
  ppr.eligible = [passes](Vertex vertex) { return (*passes)[raw(vertex)]; };
  return graph.comm().sum(std::count(passes->begin(), passes->end(), true));
}

}  // namespace graphbsp
