// What a program does around a command: MPI, signals, help, the one error message, the exit status.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "graphbsp/run/job.hpp"

namespace graphbsp {

using Arguments = std::vector<std::string>;

/// As a shell would take it.
std::string as_typed(std::string command, const Arguments& arguments);
bool asks_for_help(const Arguments& arguments);
/// `command` is what stands before the options.
std::string help_text(const std::string& command, const JobInfo& info, const std::string& operands,
                      const Options& options);
/// To standard output, where a failure is an error.
void print(const std::string& text);

/// Runs `work` on every rank under MPI, and returns the exit status.
int parallel_main(const std::function<void(Communicator&)>& work);
/// Runs `work` without MPI; under a launcher, on its first rank only.
int serial_main(const std::function<void()>& work);

/// `command` is the program's and the job's name, as the user would type them.
int job_main(Job& job, const std::string& command, const Arguments& arguments);
/// Inside `comm.together`.
void execute(Job& job, const std::string& command, const Arguments& arguments, Communicator& comm);

}  // namespace graphbsp
