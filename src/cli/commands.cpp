#include "src/cli/commands.hpp"

#include "graphbsp/jobs/registry.hpp"

namespace graphbsp {

int graphbsp_main(const Arguments& arguments) {
  const std::string name = arguments.empty() ? "" : arguments[0];
  for (const std::unique_ptr<Job>& job : all_jobs()) {
    if (job->info().name != name) continue;
    return job_main(*job, "graphbsp " + name, {arguments.begin() + 1, arguments.end()});
  }
  return serial_main([&] { make_job(name); });
}

}  // namespace graphbsp
