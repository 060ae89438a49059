// Who to follow. A source's top vertices by Personalized PageRank are its circle of trust, and a
// few rounds of SALSA rank those whom the circle follows.
#include "graphbsp/core/error.hpp"
#include "graphbsp/walk/rank_sources.hpp"
#include "jobs/ppr/flags.hpp"
#include "jobs/ppr/precision_summary.hpp"
#include "jobs/recommend/salsa.hpp"

namespace graphbsp {
namespace {

constexpr std::uint64_t kEntryBytes = sizeof(VertexId) + sizeof(float);

class RecommendJob final : public Job {
 public:
  JobInfo info() const override {
    return {"recommend", "Who to follow: SALSA on each source's circle of trust",
            "--graph follows.txt --sources all --top 10 --output recommended.h5",
            ResultShape::kRankings, kLeastPprTeam};
  }

  void declare(Options& options) override {
    sources_.declare(options);
    top_.declare(options, "Recommendations for each source");
    options.add("--circle", salsa_.circle, "Vertices in the circle of trust")
        .at_least(1)
        .at_most(kMaxVertices);
    options.add("--rounds", salsa_.rounds, "Rounds of SALSA").at_least(1);
    method_.declare(options);
  }

  void check(Options& options, GraphOptions& graph) override {
    sources_.check(options, graph);
    method_.check(options);
    top_.check(options);
    if (options.text("--output-format") == "drunkardmob") {
      throw bad_input("the drunkardmob format counts visits, which recommend does not");
    }
  }

  std::string adopt_first_defaults(const Options& options) override {
    return method_.adopt_first_defaults(options);
  }

  Footprint footprint(const GraphShare& share) const override {
    const SalsaOptions salsa = salsa_on(share.graph);
    PprOptions ppr = ppr_;
    ppr.top = salsa.circle;
    const std::uint64_t rows = sources_.expected_count(share);
    if (share.name_bytes > 0) ppr.eligible = [](Vertex) { return true; };
    Footprint total = Footprint{sources_.bytes(share)} + PprEngine::footprint(share, ppr, rows) +
                      salsa_footprint(share, salsa);
    total.output_bytes = std::min(1e19, rows * (12 + 1.0 * kEntryBytes * salsa.top));
    return total;
  }

  RowWork row_work(const GraphShare& share) const override {
    return ranking_work(share, ppr_, sources_);
  }

  void run(Run& run) override {
    Sources sources(run, sources_);
    // In a bipartite graph, hubs on the other side would only recommend the source's own.
    const Names* names = run.graph().names();
    FilterFlags filter;
    if (names != nullptr && names->bipartite()) filter.only_side = sources_.side;
    const SalsaOptions salsa = salsa_on(run.graph().facts());
    PprOptions ppr = ppr_;
    ppr.top = salsa.circle;
    filter.apply(run, sources_, ppr);

    const bool estimates = ppr.method != PprMethod::kExact;
    RankingWriter& writer = run.write_rankings(sources.size(), salsa.top, nullptr, estimates);
    PrecisionSummary summary;
    const auto recommend = [&](const SourceWindow& window, const RankedRows& circles) {
      const auto mine = window.labels.span().subspan(circles.first_row, circles.size());
      RankedRows rows = rank_authorities(run.graph(), mine, circles, salsa);
      rows.precision.append(circles.precision);  // SALSA on the circle is exact
      writer.append({mine, rows.vertices, rows.scores, {}, rows.precision});
      summary.add(rows, salsa.top);
    };
    rank_sources(run, ppr, sources, writer, recommend, salsa.top * kEntryBytes);
    if (estimates) summary.report(run);
  }

 private:
  SalsaOptions salsa_on(const GraphFacts& graph) const {
    return {std::min(salsa_.circle, graph.vertices), top_.among(graph.vertices), salsa_.rounds};
  }

  SourceFlags sources_;
  SalsaOptions salsa_;
  TopFlag top_{salsa_.top};
  PprOptions ppr_;
  MethodFlags method_{ppr_};
};

}  // namespace

std::unique_ptr<Job> make_recommend_job() { return std::make_unique<RecommendJob>(); }

}  // namespace graphbsp
