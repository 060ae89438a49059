// Vertices that must not appear in a source's row, from a table of pairs.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "graphbsp/walk/sources.hpp"

namespace graphbsp {

/// A pair is kept by the rank that owns its vertex, in 8 bytes.
class ExcludedPairs {
 public:
  /// Collective. Reads rows `source vertex`. In a bipartite graph the vertices are on
  /// `ranked_side`, which may be kEitherSide.
  ExcludedPairs(Run& run, const std::string& path, const Sources& sources, const SourceFlags& flags,
                int ranked_side);

  /// Sets the window's `starts.excluded`. Not collective.
  void apply(SourceWindow& window) const;

 private:
  bool of_sets_;
  Buffer<std::uint64_t> pairs_;  // as from read_pairs
};

}  // namespace graphbsp
