// Where a result of any shape goes, a file or memory, with its datasets, names and attributes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/graph/names.hpp"
#include "graphbsp/io/column.hpp"
#include "src/io/hdf5.hpp"
#include "src/io/result/output_file.hpp"
#include "src/io/result/text_output.hpp"

namespace graphbsp {

inline constexpr std::int64_t kResultFormatVersion = 1;

/// The root attribute that holds `checksum_at(0, ...)` of a dataset's bytes. Those of strings that
/// vary in length are the strings, each followed by a NUL.
inline std::string checksum_attribute(const std::string& dataset) { return "checksum_" + dataset; }

/// Collective: lays out `datasets` in the file, and tells every rank their offsets.
void lay_out_together(Communicator& comm, const std::filesystem::path& path,
                      std::span<hdf5::Dataset> datasets);

class ResultSink {
 public:
  /// Collective for all teams, as is all but `write_rows` and `add_checksum`.
  ResultSink(const Graph& graph, const Destination& destination)
      : ResultSink(graph.comm(), graph.names(), destination) {
    graph_ = &graph;
  }
  /// For datasets that are complete, and need no graph. Each team has the `names`, if there are
  /// any.
  ResultSink(Communicator& team, const Names* names, const Destination& destination);

  const Graph& graph() const { return *graph_; }
  /// The ranks that write: those of all teams.
  Communicator& comm() const { return team_.all_teams(); }
  ResultFormat format() const { return format_; }
  /// These two are not for a result in memory.
  OutputFile& file() { return file_.value(); }
  TextOutput& text() { return text_.value(); }
  std::span<const hdf5::Dataset> datasets() const { return datasets_; }

  /// These datasets keep their indices; those of names and sides follow them.
  void declare(std::vector<hdf5::Dataset> datasets, const NameList* set_names = nullptr);
  /// Empties the file and makes room for the datasets. Returns what `adopt_layout` needs.
  std::string lay_out();
  /// Takes up a file that an earlier run laid out, undoing any attributes that it began to add.
  void adopt_layout(const std::string& layout);
  static std::uint64_t offset_in(const std::string& layout, std::size_t dataset);
  static std::size_t datasets_in(const std::string& layout);

  /// Rows must be written once each, as their checksums add up.
  void write_rows(std::size_t dataset, std::uint64_t first_row, std::span<const std::byte> bytes);
  /// Once before each round of `write_rows`.
  void flush() {
    if (file_) file_->flush();
  }
  /// Counts in this rank's part of the checksum of rows that an earlier run wrote.
  void add_checksum(std::size_t dataset, std::uint64_t checksum) {
    checksums_[dataset] += checksum;
  }
  /// Adds names and sides, then the attributes, which `attributes` gives on every rank.
  void commit(const std::function<Attributes()>& attributes);

 private:
  void write_texts(std::size_t dataset, std::uint64_t first_row, const NameList& texts);
  void write_dictionaries();
  /// For the first team. Returns their checksum, on rank 0.
  std::uint64_t write_ragged_names();

  const Graph* graph_ = nullptr;
  Communicator& team_;
  const Names* names_;
  ResultFormat format_;
  MemoryResult* memory_;
  std::optional<OutputFile> file_;
  std::optional<TextOutput> text_;
  std::vector<hdf5::Dataset> datasets_;
  std::vector<std::uint64_t> checksums_;  // by dataset, of this rank's rows
  std::size_t first_dictionary_ = 0;
  const NameList* set_names_ = nullptr;
  bool ragged_names_ = false;
};

/// Collective.
VertexId largest_id(const Graph& graph);

/// Collective: /vertex and the columns, in rising order of id.
void write_vertex_table(ResultSink& result, std::span<const Column> columns);

}  // namespace graphbsp
