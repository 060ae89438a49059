// The options that say where a search starts.
#pragma once

#include <string>
#include <vector>

#include "graphbsp/run/job.hpp"

namespace graphbsp {

class SourceOptions {
 public:
  void declare(Options& options);
  void check(const Options& options, const GraphOptions& graph) const;
  /// Collective. The sources that this rank owns.
  std::vector<Vertex> find(Run& run) const;

 private:
  std::vector<std::string> typed_;
  std::optional<int> side_;
};

}  // namespace graphbsp
