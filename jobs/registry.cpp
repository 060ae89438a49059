#include "graphbsp/jobs/registry.hpp"

#include "graphbsp/core/error.hpp"

// jobs/NAME.cpp, or jobs/NAME/job.cpp, defines make_NAME_job().
#define JOB(name)                                  \
  extern std::unique_ptr<Job> make_##name##_job(); \
  jobs.push_back(make_##name##_job())

namespace graphbsp {

std::vector<std::unique_ptr<Job>> all_jobs() {
  std::vector<std::unique_ptr<Job>> jobs;
  // Walks
  JOB(ppr);
  JOB(recommend);
  JOB(walk);

  // Vertex programs
  JOB(pagerank);
  JOB(propagate);
  JOB(betweenness);
  JOB(sssp);
  JOB(bfs);
  JOB(wcc);
  JOB(scc);
  JOB(leiden);
  JOB(cdlp);
  JOB(lcc);
  JOB(kcore);
  JOB(degree);

  // Graphs
  JOB(partition);

  return jobs;
}

std::unique_ptr<Job> make_job(std::string_view name) {
  for (std::unique_ptr<Job>& job : all_jobs()) {
    if (job->info().name == name) return std::move(job);
  }
  throw bad_input("there is no job '{}'; see --help", name);
}

}  // namespace graphbsp
