#include "src/library/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "graphbsp/core/error.hpp"
#include "src/io/columns/column_files.hpp"

namespace graphbsp {

void LaterJobs::check(Options& /*options*/, GraphOptions& graph) {
  // sssp uses weights without being asked to.
  if (graph.weights == WeightUse::kIgnored) graph.weights = WeightUse::kIfUsable;
}

Tables assign(Request& request, const Settings& settings, Option::Scope scope) {
  using Scope = Option::Scope;
  Tables tables;
  std::deque<Option>& rows = request.options.rows();
  for (const Setting& setting : settings) {
    const auto option = std::ranges::find(rows, setting.name, &Option::name);
    if (option == rows.end() || option->scope == Scope::kCommandLine) {
      throw bad_input("there is no option '{}'", setting.name);
    }
    if (option->scope != scope && option->scope != Scope::kBoth) {
      throw bad_input("{} is an option of the {}", setting.name,
                      scope == Scope::kGraph ? "jobs" : "graph");
    }
    if (option->given) throw bad_input("{} is given more than once", setting.name);
    if (!setting.table) {
      if (setting.values.empty()) throw bad_input("{} is given an empty value", setting.name);
      option->assign(setting.values);
      continue;
    }
    if (option->input == Option::Input::kNone || setting.table->columns.empty()) {
      throw bad_input("{} takes no such table", setting.name);
    }
    std::string name = fmt::format("<{}>", setting.name.substr(2));
    std::ranges::replace(name, '-', '_');
    option->assign({name});
    tables[name] = setting.table;
  }
  return tables;
}

void require_same_on_all(Communicator& comm, const std::string& job, const Settings& settings) {
  if (comm.size() == 1) return;
  std::set<std::string> lines;
  for (const Setting& setting : settings) {
    if (setting.name == "--quiet" || setting.name == "--verbose") continue;
    lines.insert(fmt::format("{} {} {}", setting.name, setting.values,
                             setting.table ? setting.table->digest() : 0));
  }
  const std::string text = fmt::format("{} {}", job, lines);
  if (comm.broadcast(text) != text) {
    throw bad_input(
        "ranks 0 and {} were given different jobs, data or options: all must get the same",
        comm.rank());
  }
  comm.barrier();
}

namespace {

std::vector<std::size_t> chosen_columns(const MemoryTable& table, const std::string& name,
                                        const GraphOptions& options, TableKind kind) {
  const FilePlan plan = inspect_columns(*open_table(table), name, options, kind, nullptr).plan;
  std::vector<std::size_t> columns{plan.table.keys[0], plan.table.keys[1]};
  if (plan.weighted) columns.push_back(plan.table.weight);
  return columns;
}

}  // namespace

std::vector<std::size_t> columns_of_seed_sets(const MemoryTable& table) {
  return chosen_columns(table, "<seed_sets>", {.names = true, .weights = WeightUse::kIfPresent},
                        TableKind::kSeedSets);
}

std::vector<std::size_t> columns_to_read(const MemoryTable& table, const Settings& settings) {
  LaterJobs job;
  Request request(job);
  assign(request, settings, Option::Scope::kGraph);
  job.check(request.options, request.graph);
  return chosen_columns(table, "<graph>", request.graph, TableKind::kEdges);
}

}  // namespace graphbsp
