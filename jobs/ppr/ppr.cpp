// Top-K Personalized PageRank: for each source, where a walk that keeps going back to it spends its
// time. The engine has the methods; this file has the options, DrunkardMob's among them.
#include <cmath>

#include "graphbsp/core/error.hpp"
#include "graphbsp/walk/rank_sources.hpp"
#include "jobs/ppr/flags.hpp"
#include "jobs/ppr/precision_summary.hpp"
#include "src/ppr/verify.hpp"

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
            ResultShape::kRankings, kLeastPprTeam};
  }

  void declare(Options& options) override {
    sources_.declare(options, true);
    top_.declare(options, "Vertices in a row");
    filter_.declare(options, ppr_);
    options.add("--verify", verify_, "Compare N sampled sources with their exact scores")
        .at_least(1)
        .incidental();
    method_.declare(options);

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
    if (niters_) ppr_.max_steps = niters_;
    if (niters_ && !options.given("--exclude")) ppr_.exclude = Exclude::kSourceAndNeighbors;
    sources_.check(options, graph);
    top_.check(options);
    const bool counts_visits = options.text("--output-format") == "drunkardmob";
    if (counts_visits && ppr_.normalize != 0) {
      throw bad_input("the drunkardmob format counts visits, which --normalize would change");
    }
    method_.check(options, niters_         ? "--niters"
                           : counts_visits ? "--output-format drunkardmob"
                                           : "");
  }

  std::string adopt_first_defaults(const Options& options) override {
    return method_.adopt_first_defaults(options);
  }

  Footprint footprint(const GraphShare& share) const override {
    PprOptions planned = ppr_;
    // How many vertices a filter lets through is not known yet.
    planned.top = top_.among(top_.all() && filter_.filters() ? 1 : share.graph.vertices);
    if (filter_.filters()) planned.eligible = [](Vertex) { return true; };
    const Footprint engine = PprEngine::footprint(share, planned, sources_.expected_count(share));
    const Footprint lists = Footprint{sources_.bytes(share)} + filter_.footprint(share, sources_);
    return lists + (verify_ > 0 ? ppr::with_verifying(engine, share, planned, verify_) : engine);
  }

  RowWork row_work(const GraphShare& share) const override {
    return ranking_work(share, ppr_, sources_);
  }

  void run(Run& run) override {
    Sources sources(run, sources_);
    PprOptions ppr = ppr_;
    const std::uint64_t eligible = filter_.apply(run, sources_, ppr);
    ppr.top = top_.among(eligible);
    const std::optional<ExcludedPairs> pairs = filter_.read_pairs(run, sources, sources_);
    if (pairs) ppr.excluded_pairs = &*pairs;

    const bool estimates = ppr.method != PprMethod::kExact;
    RankingWriter& writer =
        run.write_rankings(sources.size(), ppr.top, sources.set_names(), estimates);
    PrecisionSummary summary;
    const auto write = [&](const SourceWindow& window, const RankedRows& rows) {
      const auto counts =
          writer.wants_counts() ? rounded_visits(rows, ppr.top) : Buffer<std::int32_t>();
      writer.append({window.labels.span().subspan(rows.first_row, rows.size()), rows.vertices,
                     rows.scores, counts, rows.precision});
      summary.add(rows, std::min(ppr.top, eligible));
    };
    rank_sources(run, ppr, sources, writer, write);
    if (estimates) summary.report(run);
    if (verify_ > 0 && sources.size() > 0 && run.comm().in_first_team()) {
      report(run, ppr.top, ppr::verify(run, ppr, sources, verify_));
    }
  }

 private:
  static void report(Run& run, std::uint64_t top, const ppr::Verified& verified) {
    run.note(fmt::format(
        "verified {} sources: share of right entries {:.4f}, precision@{} {:.4f}, mean relative "
        "score error {:.4f}",
        verified.sources, verified.share, top, verified.precision, verified.score_error));
    run.set_attribute("verified_sources", static_cast<std::int64_t>(verified.sources));
    run.set_attribute("verified_share", verified.share);
    run.set_attribute("verified_precision", verified.precision);
    run.set_attribute("verified_score_error", verified.score_error);
  }

  PprOptions ppr_;
  TopFlag top_{ppr_.top};
  SourceFlags sources_;
  MethodFlags method_{ppr_};
  FilterFlags filter_;
  std::uint64_t verify_ = 0;
  std::optional<std::uint32_t> niters_;
  std::optional<std::uint64_t> shards_;
  std::optional<std::string> companion_;
};

}  // namespace

std::unique_ptr<Job> make_ppr_job() { return std::make_unique<PprJob>(); }

}  // namespace graphbsp
