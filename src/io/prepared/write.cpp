#include <fmt/format.h>

#include "graphbsp/comm/exchange.hpp"
#include "src/comm/shared_file.hpp"
#include "src/io/prepared/layout.hpp"
#include "src/io/prepared/prepared_graph.hpp"
#include "src/io/result/result_sink.hpp"

namespace graphbsp {
namespace {

using namespace prepared;

std::uint64_t sum_before(Communicator& comm, std::uint64_t mine) {
  std::uint64_t end = 0;
  return comm.allot(mine, end);
}

std::uint64_t count_repeats(const Adjacency& edges) {
  std::uint64_t repeats = 0;
  edges.for_each_block([&](const EdgeBlock& block) {
    for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
      const std::span<const std::uint32_t> targets = block.neighbors_of(row);
      for (std::size_t i = 1; i < targets.size(); ++i) repeats += targets[i] == targets[i - 1];
    }
  });
  return repeats;
}

Facts facts_of(const Graph& graph, const InputReport& input) {
  const GraphFacts& facts = graph.facts();
  const GraphOptions& options = input.effective;
  const Names* const names = graph.names();
  const bool has_repeats = facts.weighted() || options.keep_duplicates;
  return {.vertices = facts.vertices,
          .edges = facts.edges,
          .dead_ends = facts.dead_ends,
          .repeats_merged = facts.repeats_merged,
          .repeats_kept = graph.comm().sum(has_repeats ? count_repeats(graph.out_edges()) : 0),
          .records = input.records,
          .weight_bytes = static_cast<std::uint64_t>(facts.weights),
          .block_bits = static_cast<std::uint64_t>(graph.placement().shards().block_bits),
          .far_per_mille = facts.far_per_mille,
          .wide_ids = graph.comm().any(!graph.ids().high.empty()),
          .first_of_side_1 =
              static_cast<std::uint64_t>(names != nullptr ? raw(names->first_of_side_1()) : 0),
          .undirected = facts.undirected,
          .reverse = options.reverse,
          .keep_duplicates = options.keep_duplicates,
          .names = names != nullptr,
          .bipartite = names != nullptr && names->bipartite(),
          .header = options.header.value_or(false),
          .num_vertices = options.num_vertices.value_or(0)};
}

NameList notes_of(const InputReport& input) {
  const GraphOptions& options = input.effective;
  NameList notes;
  notes.push_back(options.files.empty()
                      ? ""
                      : options.files[0] + (options.files.size() > 1 ? " and more" : ""));
  notes.push_back(name_of(options.format.value_or(GraphFormat::kEdgeList)));
  for (const std::string& note :
       {options.columns, options.encoding, options.vertices_file, input.weights_left_out}) {
    notes.push_back(note);
  }
  for (const std::string& line : input.summary) notes.push_back(line);
  return notes;
}

class Writer {
 public:
  Writer(const Graph& graph, const InputReport& input, const std::filesystem::path& path,
         const Adjacency* in_edges)
      : graph_(graph),
        comm_(graph.comm()),
        vertex_bounds_(vertex_bounds(graph.placement(), comm_.rank())) {
    const Facts facts = facts_of(graph, input);
    const NameList notes = notes_of(input);
    const std::vector<std::uint64_t> out_bounds = edge_bounds(graph.out_edges());
    const Buffer<ShardRow> shards = gather<ShardRow>(comm_, shard_rows(out_bounds)).records;
    const std::span<const char> name_text =
        graph.names() != nullptr ? graph.names()->run().text() : std::span<const char>();
    std::vector<hdf5::Dataset> datasets =
        datasets_for(facts, notes.text().size(), shards.size(), input.sources.size(),
                     comm_.sum(name_text.size()), in_edges != nullptr);
    lay_out_together(comm_, path, datasets);
    for (const hdf5::Dataset& dataset : datasets) offsets_.push_back(dataset.offset);

    file_.emplace(comm_, path, path.string());
    if (comm_.is_root()) {
      write_whole(kFacts, std::as_bytes(std::span(&facts, 1)));
      write_whole(kNotes, std::as_bytes(notes.text()));
      write_whole(kShardTable, std::as_bytes(shards.span()));
      write_whole(kStarts, std::as_bytes(std::span(input.sources)));
    }
    write_by_vertex(kVertex, [&](Vertex vertex) { return graph.id(vertex); });
    write_edges(kOutSections, graph.out_edges(), out_bounds);
    file_->write(offsets_[kNameText] + sum_before(comm_, name_text.size()),
                 std::as_bytes(name_text));
    if (graph.names() != nullptr) checksums_[kNameText] = checksum(*graph.names());
    if (in_edges != nullptr) write_in_edges(*in_edges);

    comm_.sum_each(checksums_);
    for (const Section section : {kChecksums, kInChecksums}) {
      if (!comm_.is_root() || section >= offsets_.size()) break;
      file_->write(offsets_[section], std::as_bytes(stored_in(section, checksums_)));
    }
    file_->sync();
    if (comm_.is_root()) {
      hdf5::add_attributes(path, {{"job", std::string("partition")}, {"format_version", kVersion}});
    }
    comm_.barrier();
  }

 private:
  /// Where this rank's shards begin among all ranks' edges, and where the last ends.
  std::vector<std::uint64_t> edge_bounds(const Adjacency& edges) {
    std::vector<std::uint64_t> bounds{sum_before(comm_, edges.edge_count())};
    for (std::size_t i = 0; i + 1 < vertex_bounds_.size(); ++i) {
      bounds.push_back(bounds.back());
      for (std::uint64_t number = vertex_bounds_[i]; number < vertex_bounds_[i + 1]; ++number) {
        bounds.back() += edges.degree(number - vertex_bounds_[0]);
      }
    }
    return bounds;
  }

  /// This rank's rows of the shard table.
  Buffer<ShardRow> shard_rows(std::span<const std::uint64_t> bounds) const {
    const ShardTable& shards = graph_.placement().shards();
    Buffer<ShardRow> rows;
    for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
      const std::uint64_t shard = graph_.placement().runs().begin(comm_.rank()) + i;
      if (shards.vertices[shard] == 0) continue;
      rows.push_back(
          {shard, shards.vertices[shard], bounds[i + 1] - bounds[i], shards.load[shard]});
    }
    return rows;
  }

  void write_edges(const EdgeSections& sections, const Adjacency& edges,
                   std::span<const std::uint64_t> bounds) {
    write_by_vertex(sections.degree, [&](Vertex vertex) { return edges.degree(raw(vertex)); });
    write_by_edge(sections.neighbor, edges.arrays().neighbors, bounds);
    write_by_edge(sections.weight, edges.arrays().narrow_weights, bounds);
    write_by_edge(sections.weight, edges.arrays().wide_weights, bounds);
  }

  void write_in_edges(const Adjacency& edges) {
    const std::vector<std::uint64_t> bounds = edge_bounds(edges);
    Buffer<std::uint64_t> counts;
    for (const ShardRow& row : shard_rows(bounds)) counts.push_back(row.edges);
    counts = gather<std::uint64_t>(comm_, counts).records;
    if (comm_.is_root()) write_whole(kInShards, std::as_bytes(counts.span()));
    write_edges(kInSections, edges, bounds);
  }

  void write_whole(Section section, std::span<const std::byte> bytes) {
    file_->write(offsets_[section], bytes);
    checksums_[section] = checksum(bytes);
  }

  template <class ValueOf>
  void write_by_vertex(Section section, ValueOf&& value_of) {
    using T = std::invoke_result_t<ValueOf, Vertex>;
    checksums_[section] = checksum_windows(
        vertex_bounds_, [&](std::uint64_t first, std::size_t count, Buffer<std::byte>& spare) {
          spare.resize(count * sizeof(T));
          T* const values = reinterpret_cast<T*>(spare.data());
          for (std::size_t i = 0; i < count; ++i)
            values[i] = value_of(static_cast<Vertex>(first - vertex_bounds_[0] + i));
          file_->write(offsets_[section] + first * sizeof(T), spare);
          return spare.span();
        });
  }

  template <class T>
  void write_by_edge(Section section, const StoredArray<T>& array,
                     std::span<const std::uint64_t> bounds) {
    if (array.empty()) return;
    PerThread<Buffer<T>> spares;
    checksums_[section] =
        checksum_windows(bounds, [&](std::uint64_t first, std::size_t count, Buffer<std::byte>&) {
          const auto bytes = std::as_bytes(array.view(first - bounds[0], count, spares.mine()));
          file_->write(offsets_[section] + first * sizeof(T), bytes);
          return bytes;
        });
  }

  const Graph& graph_;
  Communicator& comm_;
  std::vector<std::uint64_t> vertex_bounds_;
  std::vector<std::uint64_t> offsets_;  // by section
  Checksums checksums_{};
  std::optional<SharedFile> file_;
};

}  // namespace

void write_prepared(const Graph& graph, const InputReport& input, const std::filesystem::path& path,
                    const Adjacency* in_edges) {
  const Writer writer(graph, input, path, in_edges);
}

}  // namespace graphbsp
