// The jobs that graphbsp comes with.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "graphbsp/run/job.hpp"

namespace graphbsp {

/// In the order of the help.
std::vector<std::unique_ptr<Job>> all_jobs();

/// For `run_job`. An unknown name is an Error.
std::unique_ptr<Job> make_job(std::string_view name);

}  // namespace graphbsp
