// The graphbsp command: the jobs, and the tools that work on files.
#pragma once

#include <memory>

#include "src/cli/program/program.hpp"

namespace graphbsp {

class Tool {
 public:
  virtual ~Tool() = default;
  virtual JobInfo info() const = 0;
  virtual void declare(Options& options) = 0;
  /// Returns the exit status. `parse` reads the command line into the declared options.
  virtual int main(const Options& options, const std::function<void()>& parse) = 0;
};

std::unique_ptr<Tool> make_show();
std::unique_ptr<Tool> make_generate();
std::unique_ptr<Tool> make_merge();

/// Returns the exit status.
int graphbsp_main(const Arguments& arguments);

}  // namespace graphbsp
