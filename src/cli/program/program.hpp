// What a program does around a command: MPI, signals, help, the one error message, the exit status.
#pragma once

#include <functional>
#include <string>

#include "src/cli/program/arguments.hpp"

namespace graphbsp {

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
