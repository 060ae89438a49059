// The option table on the command line: its words, and its help.
#pragma once

#include <string>
#include <vector>

#include "graphbsp/run/job.hpp"

namespace graphbsp {

using Arguments = std::vector<std::string>;

/// Sets the values from a command line without the program's and the job's name.
void parse_arguments(Options& options, const Arguments& arguments);
/// As a shell would take it.
std::string as_typed(std::string command, const Arguments& arguments);
bool asks_for_help(const Arguments& arguments);
/// `command` is what stands before the options.
std::string help_text(const std::string& command, const JobInfo& info, const std::string& operands,
                      const Options& options);

}  // namespace graphbsp
