#include "src/library/graph_forms.hpp"

#include <utility>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/saturate.hpp"
#include "partition/copy_to_teams.hpp"
#include "src/io/repeats.hpp"
#include "src/library/steps.hpp"
#include "src/run/many_jobs.hpp"
#include "src/run/teams.hpp"

namespace graphbsp {
namespace {

/// The sizes of a graph that is loaded already.
GraphSizes as_loaded(GraphSizes sizes, const GraphFacts& facts) {
  sizes.graph = facts;
  for (RankNeeds& rank : sizes.fullest) {
    rank = {rank.share};
    rank.share.graph = facts;
  }
  if (sizes.ranks == 1) sizes.in_teams_of = nullptr;
  return sizes;
}

/// The teams get copies of the loaded graph, and read nothing from its file.
GraphSizes with_copies_for_teams(GraphSizes sizes) {
  GraphFacts facts = sizes.graph;
  facts.in_edges_stored = false;
  sizes.edges_in_place = false;
  sizes.in_teams_of = [as_listed = sizes.in_teams_of, facts](int team_size) {
    return as_loaded(as_listed(team_size), facts);
  };
  return sizes;
}

bool has_teams(const Plan& plan) { return plan.teams && plan.teams->size() > 1; }

/// Calls that differ only in the vertices that they list need the same layouts.
std::string kind_of(const Request& request) {
  std::string kind = request.settings.job;
  for (std::size_t row = 0; row < request.job_options; ++row) {
    const Option& option = request.options.rows()[row];
    if (!option.given || option.placeholder == "ID") continue;
    kind += option.name + request.options.text(option.name);
  }
  return kind;
}

void run_among_many(const LoadedGraph& loaded, Job& job, Request& request) {
  ManyJobs::expect_on(loaded.graph);
  run_on(loaded, job, request);
}

}  // namespace

GraphForms::GraphForms(LoadedGraph loaded, GraphSizes sizes)
    : comm_(loaded.graph.comm()), as_read_{std::move(loaded), std::move(sizes), memory::in_use()} {
  as_read_.sizes = as_loaded(as_read_.sizes, as_read().graph.facts());
}

const GraphForms::Form& GraphForms::unweighted() {
  const LoadedGraph& read = as_read();
  if (!read.graph.facts().weighted()) return as_read_;
  if (!unweighted_) {
    const PhaseScope preparing(Phase::kPrepare);
    const std::uint64_t before = memory::in_use();
    Graph graph = drop_weights(read.graph, read.input.effective.keep_duplicates);
    comm_.barrier();  // all ranks get the form, or none
    const GraphSizes sizes = as_loaded(as_read_.sizes, graph.facts());
    unweighted_.emplace(Form{{std::move(graph), read.input}, sizes, memory::in_use() - before});
  }
  return *unweighted_;
}

void GraphForms::run(Job& job, Request& request, bool uses_weights) {
  const Form& form = uses_weights ? as_read_ : unweighted();
  const Plan planned = plan(form, job, request);
  if (has_teams(planned) && copy_ &&
      (copy_->original != &form || copy_->all_teams->teams() != *planned.teams)) {
    copy_.reset();
    last_kind_.clear();
  }
  make_room(form, planned, request);
  if (comm_.is_root()) require_disk(request, planned.output.least);
  if (has_teams(planned)) return run_in_teams(form, *planned.teams, job, request);
  run_among_many(form.loaded, job, request);
}

Plan GraphForms::plan(const Form& form, const Job& job, const Request& request) {
  const bool resident = form.loaded.graph.out_edges().residence() == Residence::kMemory;
  const PlanRequest asked{resident ? EdgePlace::kMemory : EdgePlace::kDisk,
                          request.settings.output.format, request.settings.part.count};
  if (job.info().least_team == 0 || comm_.size() == 1) return make_plan(form.sizes, job, asked);
  // A team's copy must fit beside the graph that it is made from.
  const std::uint64_t kept = comm_.max(as_read_.bytes + (unweighted_ ? unweighted_->bytes : 0));
  Session beside(
      {.threads = thread_count(),
       .budget = std::make_shared<memory::Budget>(saturating_sub(memory::budget(), kept))});
  if (Session::current().budget().scratch_is_memory()) beside.budget().count_scratch_as_memory();
  const Session::Scope scope(beside);
  return plan_in_teams(comm_, with_copies_for_teams(form.sizes), job, asked, request.team_size);
}

void GraphForms::make_room(const Form& form, const Plan& plan, const Request& request) {
  memory::Budget& budget = Session::current().budget();
  const auto held_beside = [&] {
    return saturating_sub(budget.in_use(), !has_teams(plan) ? form.bytes
                                           : copy_          ? copy_->bytes
                                                            : 0);
  };
  // The plan includes the job's own layouts. So what other jobs hold is measured only when the
  // kind of call changes, or a repeated call would count its layouts twice.
  const std::string kind = kind_of(request) + (has_teams(plan) ? " in teams" : "");
  if (kind != last_kind_) {
    if (comm_.any(plan.job_bytes + held_beside() > budget.array_bytes())) drop_derived();
    held_for_others_ = held_beside();
    last_kind_ = kind;
  }
  const std::uint64_t needed = plan.job_bytes + held_for_others_;
  if (needed > budget.array_bytes()) {
    throw failure("{}{}", budget.shortage(needed).what(),
                  has_teams(plan)                        ? ", or raise --team-size"
                  : plan.residence == Residence::kMemory ? ", or give the graph --edges disk"
                                                         : "");
  }
  budget.promise(needed);
}

// A communicator forms teams only once, so each copy gets its own.
void GraphForms::run_in_teams(const Form& form, const RangeIndex& teams, Job& job,
                              Request& request) {
  if (!copy_) copy_.emplace(TeamCopy{&form, comm_.by_node()});
  Communicator& all = *copy_->all_teams;
  comm_.barrier();  // a rank that has failed so far would join no call of the other communicator
  all.together([&] {
    if (!copy_->loaded) {
      const PhaseScope preparing(Phase::kPrepare);
      all.form_teams(teams);
      const std::uint64_t before = memory::in_use();
      copy_->loaded.emplace(LoadedGraph{copy_to_teams(form.loaded.graph, all), form.loaded.input});
      copy_->bytes = saturating_sub(memory::in_use(), before);
    }
    run_among_many(*copy_->loaded, job, request);
  });
}

void GraphForms::drop_derived() {
  as_read().graph.layouts().clear();
  if (unweighted_) unweighted_->loaded.graph.layouts().clear();
  copy_.reset();
  last_kind_.clear();
}

}  // namespace graphbsp
