// The sources of a job's rows, as the user chose them, a window at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graphbsp/core/sort.hpp"
#include "graphbsp/io/vertex_lists.hpp"
#include "graphbsp/run/job.hpp"
#include "graphbsp/walk/starts.hpp"

namespace graphbsp {

struct SourceFlags {
  std::vector<std::string> typed{};
  std::string list{};  // a file, or "all"
  std::string first{};
  std::optional<std::uint64_t> count{};
  std::string seed_sets{};
  int side = 0;
  std::string encoding{};
  Missing missing = Missing::kRefuse;
  mutable std::optional<ListSize> measured{};

  void declare(Options& options, bool with_seed_sets = false);
  /// Refuses two ways of choosing at once, and none at all unless `list` has a default.
  void check(Options& options, const GraphOptions& graph);

  /// For any list of the job's, such as that of --only: its encoding, --missing and the summary.
  ListOptions list_options(Run& run, int list_side) const;

  /// Goes over the file of sources or seed sets, the first time.
  ListSize list_size() const;
  /// About how many there are; 0 for a list in a pipe.
  std::uint64_t expected_count(const GraphShare& share) const;
  /// A rank's memory for them.
  std::uint64_t bytes(const GraphShare& share) const;
};

/// The same on every rank.
struct SourceWindow {
  Buffer<VertexId> labels;  // a source's id, or a seed set's index
  Starts starts;
};

/// Every member that is not const is collective.
class Sources {
 public:
  Sources(Run& run, const SourceFlags& options);

  std::uint64_t size() const { return size_; }
  /// Null unless the rows are seed sets.
  const NameList* set_names() const { return sets_ ? &sets_->names : nullptr; }

  /// Appends `count` sources from the `first`th on.
  void append(std::uint64_t first, std::uint64_t count, SourceWindow& window);
  /// Appends the sources at these places, which rise.
  void append(std::span<const std::uint64_t> places, SourceWindow& window);

  /// One rank's part of some consecutive sources. The ranks' parts follow one another.
  struct Share {
    std::uint64_t skipped = 0;  // sources before it
    Buffer<VertexNumber> vertices;
  };
  /// Of `count` sources from the `first`th on, which are not seed sets. No rank sees them all.
  Share share(std::uint64_t first, std::uint64_t count);

 private:
  /// A rank's part of the same from a range, as keys of an id (high) and a number (low).
  Buffer<WideKey> share_of_range(std::uint64_t first, std::uint64_t count);
  void append_sets(std::span<const std::uint64_t> places, SourceWindow& window) const;
  void append_from_range(std::span<const std::uint64_t> places, SourceWindow& window);
  void select_range(Run& run, const SourceFlags& options);
  /// How many of this rank's selected vertices come before the `position`th of all.
  std::size_t own_before(std::uint64_t position);

  const Graph& graph_;
  std::uint64_t size_ = 0;
  Buffer<VertexId> listed_;
  std::optional<SeedSets> sets_;
  Buffer<Vertex> own_by_id_;  // for a range of ids, which no rank holds whole
  VertexId largest_id_{};
  std::pair<std::uint64_t, std::size_t> last_found_{0, 0};
};

/// Collective; each rank passes its own ids, all of vertices that exist.
Buffer<VertexNumber> numbers_of(const Graph& graph, std::span<const VertexId> ids);
Buffer<VertexId> ids_of(const Graph& graph, std::span<const VertexNumber> numbers);

}  // namespace graphbsp
