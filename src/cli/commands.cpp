#include "src/cli/commands.hpp"

#include "graphbsp/core/error.hpp"
#include "graphbsp/jobs/registry.hpp"

namespace graphbsp {
namespace {

std::array<std::unique_ptr<Tool>, 3> all_tools() {
  return {make_show(), make_generate(), make_merge()};
}

std::string overview() {
  std::string text =
      "graphbsp processes graphs on one core or on a cluster.\n\n"
      "Usage: [mpirun -np N] graphbsp JOB --graph FILE... [--output RESULT.h5] [options]\n"
      "       graphbsp JOB --help\n"
      "       graphbsp --version\n";
  const auto list = [&](const char* heading, const auto& commands) {
    text += fmt::format("\n{}:\n", heading);
    for (const auto& command : commands) {
      const JobInfo info = command->info();
      text += fmt::format("  {0:12} {1}\n{3:17}graphbsp {0} {2}\n", info.name, info.summary,
                          info.example, "");
    }
  };
  list("Jobs", all_jobs());
  list("Tools", all_tools());
  return text +
         "\nExit status: 0 done; 2 wrong usage or bad input; 75 stopped on request after a\n"
         "checkpoint; 1 anything else.\n";
}

int tool_main(Tool& tool, const Arguments& arguments) {
  Options options;
  tool.declare(options);
  if (!asks_for_help(arguments))
    return tool.main(options, [&] { parse_arguments(options, arguments); });
  return serial_main([&] {
    const Option& operand = options.rows().front();
    print(help_text("graphbsp " + tool.info().name, tool.info(),
                    operand.name + (operand.arity == Option::Arity::kMany ? "..." : ""), options));
  });
}

}  // namespace

int graphbsp_main(const Arguments& arguments) {
  if (arguments.empty()) {
    return serial_main([] { throw bad_input("name a job.\n\n{}", overview()); });
  }
  const std::string& name = arguments[0];
  const Arguments rest(arguments.begin() + 1, arguments.end());
  if (name == "help" && !rest.empty()) return graphbsp_main({rest[0], "--help"});
  if (name == "help" || asks_for_help({name})) return serial_main([] { print(overview()); });
  if (name == "--version") return serial_main([] { print("graphbsp " GRAPHBSP_VERSION "\n"); });
  for (const std::unique_ptr<Job>& job : all_jobs()) {
    if (job->info().name == name) return job_main(*job, "graphbsp " + name, rest);
  }
  for (const std::unique_ptr<Tool>& tool : all_tools()) {
    if (tool->info().name == name) return tool_main(*tool, rest);
  }
  return serial_main([&] { throw bad_input("there is no job '{}'; see graphbsp --help", name); });
}

}  // namespace graphbsp
