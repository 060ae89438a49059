// Who to follow. A source's top vertices by Personalized PageRank are its circle of trust, and a
// few rounds of SALSA rank those whom the circle follows.
#include "graphbsp/core/error.hpp"
#include "graphbsp/walk/ppr_flags.hpp"
#include "graphbsp/walk/rank_sources.hpp"
#include "graphbsp/walk/salsa.hpp"

namespace graphbsp {
namespace {

/// A round of fetched edges, and its tables.
constexpr std::uint64_t kSalsaBytes = 32 * kMiB;

class RecommendJob final : public Job {
 public:
  JobInfo info() const override {
    return {"recommend", "Who to follow: SALSA on each source's circle of trust",
            "--graph follows.txt --sources all --top 10 --output recommended.h5",
            ResultShape::kRankings};
  }

  void declare(Options& options) override {
    sources_.declare(options);
    options.add("--top", salsa_.top, "Recommendations for each source")
        .at_least(1)
        .at_most(kMaxVertices)
        .shown_as("K");
    options.add("--circle", salsa_.circle, "Vertices in the circle of trust")
        .at_least(1)
        .at_most(kMaxVertices);
    options.add("--rounds", salsa_.rounds, "Rounds of SALSA").at_least(1);
    method_.declare(options, ppr_);
  }

  void check(Options& options, GraphOptions& graph) override {
    sources_.check(options, graph);
    method_.check(options, ppr_);
    ppr_.top = salsa_.circle;
    if (options.text("--output-format") == "drunkardmob") {
      throw bad_input("the drunkardmob format counts visits, which recommend does not");
    }
  }

  Footprint footprint(const GraphShare& share) const override {
    Footprint total = PprEngine::footprint(share, ppr_, sources_.expected_count(share));
    total.fixed_bytes += sources_.bytes(share) + std::min(kSalsaBytes, 64 * share.graph.edges);
    total.output_bytes = total.output_bytes / salsa_.circle * salsa_.top;
    return total;
  }

  void run(Run& run) override {
    Sources sources(run, sources_);
    // In a bipartite graph, hubs on the other side would only recommend the source's own.
    const Names* names = run.graph().names();
    FilterFlags filter;
    if (names != nullptr && names->bipartite()) filter.only_side = sources_.side;
    PprOptions ppr = ppr_;
    filter.apply(run.graph(), "", ppr);

    RankingWriter& writer = run.write_rankings(sources.size(), salsa_.top);
    rank_sources(
        run, ppr, sources, writer, [&](const SourceWindow& window, const RankedRows& circles) {
          const auto mine = window.labels.span().subspan(circles.first_row, circles.size());
          const RankedRows rows = rank_authorities(run.graph(), mine, circles, salsa_);
          writer.append({mine, rows.vertices, rows.scores});
        });
  }

 private:
  SourceFlags sources_;
  SalsaOptions salsa_;
  PprOptions ppr_;
  MethodFlags method_;
};

}  // namespace

std::unique_ptr<Job> make_recommend_job() { return std::make_unique<RecommendJob>(); }

}  // namespace graphbsp
