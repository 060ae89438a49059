// Finds listed vertices in the graph, and accounts for those that it lacks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graphbsp/io/memory_table.hpp"
#include "graphbsp/io/vertex_lists.hpp"

namespace graphbsp {

inline constexpr VertexId kOnBothSides{-2};

/// Collective; each rank passes its own texts. kNoId for what the graph lacks, and kOnBothSides
/// only where either side would do. `7.0` finds the vertex 7, unless there is one named 7.0.
Buffer<VertexId> look_up(const Graph& graph, const NameList& texts, int side);

/// The entries of a list that name no vertex.
struct Absences {
  static constexpr std::size_t kExamples = 5;

  std::uint64_t listed = 0;
  std::uint64_t absent = 0;
  std::vector<std::string> examples{};  // as messages show them
  std::string first{};                  // the whole sentence about the first of them

  /// Refuses them, or notes that they were skipped. `entries` is a plural, such as "members".
  void settle(const std::string& list, std::string_view entries, const ListOptions& options) const;
};

/// A vertex as messages show it: a number bare, and a name in quotes.
std::string shown_vertex(const Graph& graph, std::string_view text);

/// Turns rank 0's texts into ids on every rank, a batch at a time.
class ListedVertices {
 public:
  /// `list` is the file or the option that messages name.
  ListedVertices(const Graph& graph, std::string list, const ListOptions& options)
      : graph_(graph), list_(std::move(list)), options_(options) {}

  /// On rank 0. `line` is 0 for an option's value. A line such as `#tag` is a comment unless the
  /// graph has that vertex.
  void add(std::string_view text, std::uint64_t line, bool may_be_comment = false) {
    may_be_comment_.push_back(may_be_comment);
    texts_.push_back(text);
    lines_.push_back(line);
  }
  /// Collective. Looks up what was added.
  void flush();
  /// Collective. An id for each text, or kNoId where it is skipped.
  Buffer<VertexId> finish(std::string_view entries);

 private:
  std::string place(std::size_t i) const;

  const Graph& graph_;
  std::string list_;
  const ListOptions& options_;
  NameList texts_;
  Buffer<std::uint64_t> lines_;
  Buffer<bool> may_be_comment_;
  Buffer<VertexId> ids_;
  Absences absences_;
};

/// Collective. What ListedVertices makes of rank 0's column.
Buffer<VertexId> look_up_column(const Graph& graph, const MemoryColumn& column,
                                const std::string& list, std::string_view entries,
                                const ListOptions& options);

}  // namespace graphbsp
