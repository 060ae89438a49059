#include "src/walk/ppr/exact_rows.hpp"

#include <cmath>

namespace graphbsp::ppr {

namespace {

StartDistribution distribution_of(std::span<const Seed> seeds) {
  StartDistribution distribution;
  for (const Seed& seed : seeds) distribution.push_back({seed.vertex, seed.share});
  return distribution;
}

}  // namespace

ExactRows::ExactRows(Ranking& ranking)
    : context_(ranking.context),
      ranking_(ranking),
      solver_(context_.graph, context_.options.restart, context_.options.tolerance),
      batch_(solver_.batch_size(memory::available() / 3)),
      cohort_(ranking, nullptr) {}

void ExactRows::deliver() {
  context_.post.deliver(
      [&](std::uint32_t address) -> Mailbox& { return cohort_.mailbox(address); });
}

void ExactRows::advance_until_idle() {
  for (cohort_.count(); !cohort_.awaits_scores() && !cohort_.done(); cohort_.count()) {
    cohort_.advance();
    deliver();
  }
}

void ExactRows::run(const Starts& starts, const Pipeline::Progress& progress) {
  const Graph& graph = context_.graph;
  const double whole = start_mass(context_.options);
  const std::size_t batches = (starts.size() + batch_ - 1) / batch_;
  std::size_t batch = 0;
  std::size_t finished = 0;
  context_.run.loop([&] {
    cohort_.begin(starts, batch, batches, 0);
    advance_until_idle();
    std::vector<StartDistribution> distributions(cohort_.size());
    for (std::size_t i = 0; i < cohort_.size(); ++i) {
      distributions[i] = distribution_of(starts[cohort_.row(i)]);
    }
    solver_.solve(distributions);
    cohort_.offer([&](std::size_t source, Buffer<Word>& scores) {
      if (inspect) inspect(cohort_.row(source), [&](Vertex v) { return solver_.score(source, v); });
      Word* const out = scores.extend(graph.local_count());
      for (std::uint32_t slot = 0; slot < graph.local_count(); ++slot) {
        out[slot] =
            make_visit(graph.first_number() + slot, solver_.score(source, Vertex{slot}) * whole);
      }
      return graph.comm().is_root() ? static_cast<Mass>(whole) : 0;
    });
    deliver();
    advance_until_idle();
    ranking_.finished.deliver();
    progress(finished += cohort_.size());
    return ++batch < batches;
  });
}

}  // namespace graphbsp::ppr
