// Top-K Personalized PageRank: for each source, where a walk that keeps going back to it spends its
// time. The engine has the methods; this file has the options, DrunkardMob's among them.
#include <cmath>

#include "graphbsp/core/error.hpp"
#include "graphbsp/walk/ppr_flags.hpp"
#include "graphbsp/walk/ppr_precision.hpp"
#include "graphbsp/walk/rank_sources.hpp"

namespace graphbsp {
namespace {

Buffer<std::int32_t> rounded_visits(const RankedRows& rows, std::size_t top) {
  Buffer<std::int32_t> counts(rows.scores.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double visits = std::round(rows.scores[i] * rows.visits[i / top]);
    if (visits > INT32_MAX) throw bad_input("the drunkardmob format cannot hold so many visits");
    counts[i] = static_cast<std::int32_t>(visits);
  }
  return counts;
}

class PprJob final : public Job {
 public:
  JobInfo info() const override {
    return {"ppr", "The top K by Personalized PageRank, for each of many sources",
            "--graph wiki-Vote.txt --undirected --sources all --output ppr.h5",
            ResultShape::kRankings};
  }

  void declare(Options& options) override {
    sources_.declare(options, true);
    top_.declare(options, "Vertices in a row");
    method_.declare(options, ppr_);
    options.add_choice("--exclude", ppr_.exclude, {"none", "source", "source,neighbors"},
                       "Leave these out of a row");
    filter_.declare(options);
    options.add_choice("--normalize", ppr_.normalize, {"none", "degree", "sqrt-degree"},
                       "Divide by the ranked vertex's in-degree, against popular vertices");
    options.add("--verify", verify_, "Compare N sampled sources with their exact scores")
        .at_least(1)
        .incidental();

    options.begin_group("As in DrunkardMob");
    options.add("--niters,-i", niters_, "--max-steps N, and by default --exclude source,neighbors");
    options.add("--nshards,-n", shards_, "Accepted; changes nothing").incidental();
    options.add("--companion,-u", companion_, "Accepted if `local`").incidental();
  }

  void check(Options& options, GraphOptions& graph) override {
    if (companion_.value_or("local") != "local") {
      throw bad_input("--companion must be `local`: the ranks that own the sources do its work");
    }
    options.at_most_one({"--niters", "--max-steps"});
    if (ppr_.method != PprMethod::kWalks)
      options.refuse("--niters", "applies only to --method walks");
    if (niters_) ppr_.max_steps = niters_;
    if (niters_ && !options.given("--exclude")) ppr_.exclude = Exclude::kSourceAndNeighbors;
    if (ppr_.max_steps) method_.no_refine = true;
    sources_.check(options, graph);
    top_.check(options);
    method_.check(options, ppr_);
    if (options.text("--output-format") == "drunkardmob" &&
        (ppr_.method != PprMethod::kWalks || ppr_.normalize != Normalize::kNone)) {
      throw bad_input(
          "the drunkardmob format counts visits: it needs --method walks, and no --normalize");
    }
  }

  Footprint footprint(const GraphShare& share) const override {
    PprOptions planned = ppr_;
    // How many vertices a filter lets through is not known yet.
    planned.top = top_.among(top_.all() && filter_.filters() ? 1 : share.graph.vertices);
    if (filter_.filters()) planned.eligible = [](Vertex) { return true; };
    Footprint total = PprEngine::footprint(share, planned, sources_.expected_count(share));
    if (verify_ > 0) {
      planned.method = PprMethod::kExact;
      const Footprint exact = PprEngine::footprint(share, planned, verify_);
      total.fixed_bytes = std::max(total.fixed_bytes, exact.fixed_bytes) +
                          kVerifiedEntryBytes * std::min(planned.top, share.graph.vertices);
      total.edge_bytes = std::max(total.edge_bytes, exact.edge_bytes);
      total.optional_bytes = std::max(total.optional_bytes, exact.optional_bytes);
    }
    total.fixed_bytes += sources_.bytes(share);
    return total;
  }

  void run(Run& run) override {
    Sources sources(run, sources_);
    PprOptions ppr = ppr_;
    ppr.top = top_.among(filter_.apply(run.graph(), sources_.encoding, ppr));

    RankingWriter& writer = run.write_rankings(sources.size(), ppr.top, sources.set_names());
    rank_sources(
        run, ppr, sources, writer, [&](const SourceWindow& window, const RankedRows& rows) {
          const auto counts =
              writer.wants_counts() ? rounded_visits(rows, ppr.top) : Buffer<std::int32_t>();
          writer.append({window.labels.span().subspan(rows.first_row, rows.size()), rows.vertices,
                         rows.scores, counts});
        });
    if (verify_ > 0) report(run, ppr.top, measure_precision(run, ppr, sources, verify_));
  }

 private:
  static void report(Run& run, std::uint64_t top, const PprPrecision& measured) {
    run.note(
        fmt::format("verified {} sources: precision@{} {:.4f}, mean relative score error {:.4f}",
                    measured.sources, top, measured.precision, measured.score_error));
    run.set_attribute("verified_sources", static_cast<std::int64_t>(measured.sources));
    run.set_attribute("verified_precision", measured.precision);
    run.set_attribute("verified_score_error", measured.score_error);
  }

  PprOptions ppr_;
  TopFlag top_{ppr_.top};
  SourceFlags sources_;
  MethodFlags method_;
  FilterFlags filter_;
  std::uint64_t verify_ = 0;
  std::optional<std::uint32_t> niters_;
  std::optional<std::uint64_t> shards_;
  std::optional<std::string> companion_;
};

}  // namespace

std::unique_ptr<Job> make_ppr_job() { return std::make_unique<PprJob>(); }

}  // namespace graphbsp
