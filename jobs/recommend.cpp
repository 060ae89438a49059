// Who to follow. A source's top vertices by Personalized PageRank are its circle of trust, and a
// few rounds of SALSA rank those whom the circle follows.
#include "graphbsp/core/error.hpp"
#include "graphbsp/walk/ppr_flags.hpp"
#include "graphbsp/walk/rank_sources.hpp"
#include "graphbsp/walk/salsa.hpp"

namespace graphbsp {
namespace {

/// A round of fetched edges, and its tables.
constexpr std::uint64_t kSalsaBytes = 16 * kMiB;
constexpr std::uint64_t kEntryBytes = sizeof(VertexId) + sizeof(float);

class RecommendJob final : public Job {
 public:
  JobInfo info() const override {
    return {"recommend", "Who to follow: SALSA on each source's circle of trust",
            "--graph follows.txt --sources all --top 10 --output recommended.h5",
            ResultShape::kRankings};
  }

  void declare(Options& options) override {
    sources_.declare(options);
    top_.declare(options, "Recommendations for each source");
    options.add("--circle", salsa_.circle, "Vertices in the circle of trust")
        .at_least(1)
        .at_most(kMaxVertices);
    options.add("--rounds", salsa_.rounds, "Rounds of SALSA").at_least(1);
    method_.declare(options, ppr_);
  }

  void check(Options& options, GraphOptions& graph) override {
    sources_.check(options, graph);
    method_.check(options, ppr_);
    top_.check(options);
    if (options.text("--output-format") == "drunkardmob") {
      throw bad_input("the drunkardmob format counts visits, which recommend does not");
    }
  }

  Footprint footprint(const GraphShare& share) const override {
    const SalsaOptions salsa = salsa_on(share.graph);
    PprOptions ppr = ppr_;
    ppr.top = salsa.circle;
    const std::uint64_t rows = sources_.expected_count(share);
    Footprint total = PprEngine::footprint(share, ppr, rows);
    const std::uint64_t salsa_bytes = std::min(kSalsaBytes, 64 * share.graph.edges);
    total.sort_bytes -= std::min(total.sort_bytes, salsa_bytes);  // the sorting is over by then
    total.fixed_bytes += sources_.bytes(share) + salsa_bytes + salsa.top * kEntryBytes;
    total.output_bytes = std::min(1e19, rows * (sizeof(VertexId) + 1.0 * kEntryBytes * salsa.top));
    return total;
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
    filter.apply(run.graph(), "", ppr);

    RankingWriter& writer = run.write_rankings(sources.size(), salsa.top);
    const auto recommend = [&](const SourceWindow& window, const RankedRows& circles) {
      const auto mine = window.labels.span().subspan(circles.first_row, circles.size());
      const RankedRows rows = rank_authorities(run.graph(), mine, circles, salsa);
      writer.append({mine, rows.vertices, rows.scores});
    };
    rank_sources(run, ppr, sources, writer, recommend, salsa.top * kEntryBytes);
  }

 private:
  SalsaOptions salsa_on(const GraphFacts& graph) const {
    return {std::min(salsa_.circle, graph.vertices), top_.among(graph.vertices), salsa_.rounds};
  }

  SourceFlags sources_;
  SalsaOptions salsa_;
  TopFlag top_{salsa_.top};
  PprOptions ppr_;
  MethodFlags method_;
};

}  // namespace

std::unique_ptr<Job> make_recommend_job() { return std::make_unique<RecommendJob>(); }

}  // namespace graphbsp
