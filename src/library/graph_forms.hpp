// A graph that is kept for many jobs, in the forms that they want it in: with the weights that its
// input has or without, and on all ranks or as a copy for each team. They share one memory budget.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "graphbsp/run/load_graph.hpp"
#include "src/library/request.hpp"

namespace graphbsp {

/// All members but the const ones are collective, and use the current session's budget.
class GraphForms {
 public:
  /// `sizes` are those that its loading was planned with.
  GraphForms(LoadedGraph loaded, GraphSizes sizes);

  const LoadedGraph& as_read() const { return as_read_.loaded; }
  const LoadedGraph& without_weights() { return unweighted().loaded; }

  /// Plans the job beside what earlier ones have left, and runs it on the form that it needs.
  void run(Job& job, Request& request, bool uses_weights);
  /// Frees the layouts and the teams' copies. It makes no collective call.
  void drop_derived();

 private:
  struct Form {
    LoadedGraph loaded;
    GraphSizes sizes;
    std::uint64_t bytes;  // that this rank holds for it, layouts aside
  };
  /// Stays for the next job that wants the same teams.
  struct TeamCopy {
    const Form* original;
    std::unique_ptr<Communicator> all_teams;
    std::optional<LoadedGraph> loaded{};
    std::uint64_t bytes = 0;
  };

  const Form& unweighted();
  Plan plan(const Form& form, const Job& job, const Request& request);
  void make_room(const Form& form, const Plan& plan, const Request& request);
  void run_in_teams(const Form& form, const RangeIndex& teams, Job& job, Request& request);

  Communicator& comm_;
  Form as_read_;
  std::optional<Form> unweighted_;  // made when a job first asks for it
  std::optional<TeamCopy> copy_;
  std::string last_kind_;
  std::uint64_t held_for_others_ = 0;
};

}  // namespace graphbsp
