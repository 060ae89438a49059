#include "src/walk/excluded_pairs.hpp"

#include <algorithm>

#include "src/io/lists/pairs.hpp"

namespace graphbsp {

ExcludedPairs::ExcludedPairs(Run& run, const std::string& path, const Sources& sources,
                             const SourceFlags& flags, int ranked_side)
    : of_sets_(sources.set_names() != nullptr),
      pairs_(read_pairs(run.graph(), path,
                        {sources.set_names(), ranked_side, headings_of_ends(run.input())},
                        flags.list_options(run, flags.side))) {}

void ExcludedPairs::apply(SourceWindow& window) const {
  RowVertices rows;
  for (std::size_t row = 0; row < window.labels.size(); ++row) {
    const std::uint64_t source =
        of_sets_ ? raw(window.labels[row]) : raw(window.starts[row][0].vertex);
    for (const std::uint64_t* pair = std::lower_bound(pairs_.begin(), pairs_.end(), source << 32);
         pair != pairs_.end() && *pair >> 32 == source; ++pair) {
      rows.vertices.push_back(static_cast<VertexNumber>(*pair));
    }
    rows.first.push_back(rows.vertices.size());
  }
  window.starts.excluded = std::move(rows);
}

}  // namespace graphbsp
