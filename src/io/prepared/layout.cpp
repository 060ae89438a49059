#include "src/io/prepared/layout.hpp"

#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"

namespace graphbsp::prepared {
namespace {

constexpr std::uint64_t kWindowElements = 1 << 17;
constexpr std::size_t kWord = sizeof(std::uint64_t);

void require_prepared(const hdf5::Reader& reader) {
  Attributes attributes = reader.attributes();
  if (to_text(attributes["job"]) != "partition") {
    throw bad_input("{} is an HDF5 file, but no prepared graph; `graphbsp partition` makes those",
                    reader.name());
  }
  if (const std::string version = to_text(attributes["format_version"]);
      version != std::to_string(kVersion)) {
    throw bad_input(
        "{} has format version {}, and this graphbsp reads version {}: use a later release",
        reader.name(), version, kVersion);
  }
}

template <class T>
Buffer<T> read_section(const File& file, const Header& header, Section section) {
  const hdf5::Dataset& dataset = header.datasets[section];
  Buffer<T> values(dataset.bytes() / sizeof(T));
  file.read(dataset.offset, std::as_writable_bytes(values.span()));
  if (checksum(std::as_bytes(values.span())) != header.checksums[section]) {
    throw damaged(header.file, dataset.name);
  }
  return values;
}

void read_checksums(const File& file, Header& header, Section section) {
  const hdf5::Dataset& dataset = header.datasets[section];
  const std::span<std::byte> place = std::as_writable_bytes(stored_in(section, header.checksums));
  if (dataset.bytes() != place.size()) throw damaged(header.file, dataset.name);
  file.read(dataset.offset, place);
}

template <class T>
T read_single(const File& file, const Header& header, Section section) {
  if (header.datasets[section].bytes() != sizeof(T)) {
    throw damaged(header.file, header.datasets[section].name);
  }
  return read_section<T>(file, header, section)[0];
}

void require_shapes(const Header& header) {
  const auto rows = [&](Section section) { return header.datasets[section].shape[0]; };
  const std::vector<hdf5::Dataset> expected =
      datasets_for(header.facts, rows(kNotes), rows(kShardTable), rows(kStarts), rows(kNameText),
                   header.has_in_edges());
  for (std::size_t section = 0; section < expected.size(); ++section) {
    const hdf5::Dataset& found = header.datasets[section];
    if (found.type != expected[section].type || found.shape != expected[section].shape) {
      throw damaged(header.file, found.name);
    }
  }
}

void read_shards(const File& file, Header& header) {
  header.shards = {static_cast<int>(header.facts.block_bits), std::vector<std::uint64_t>(kShards),
                   std::vector<std::uint64_t>(kShards)};
  header.first_edge.resize(kShards + 1);
  for (const ShardRow& row : read_section<ShardRow>(file, header, kShardTable)) {
    if (row.shard >= kShards) throw damaged(header.file, "shards");
    header.shards.vertices[row.shard] = row.vertices;
    header.shards.load[row.shard] = row.load;
    header.first_edge[row.shard + 1] = row.edges;
  }
  std::partial_sum(header.first_edge.begin(), header.first_edge.end(), header.first_edge.begin());
}

}  // namespace

std::vector<hdf5::Dataset> datasets_for(const Facts& facts, std::uint64_t note_bytes,
                                        std::uint64_t shard_rows, std::uint64_t starts,
                                        std::uint64_t name_bytes, bool with_in_edges) {
  using hdf5::Type;
  const Type weight_type = facts.weight_bytes == sizeof(double) ? Type::kFloat64 : Type::kFloat32;
  const std::uint64_t weights = facts.weight_bytes > 0 ? facts.edges : 0;
  std::vector<hdf5::Dataset> datasets{
      {"facts", Type::kUint64, {sizeof(Facts) / kWord}},
      {"notes", Type::kUint8, {note_bytes}},
      {"shards", Type::kUint64, {shard_rows, sizeof(ShardRow) / kWord}},
      {"start", Type::kInt64, {starts}},
      {"vertex", Type::kInt64, {facts.vertices}},
      {"degree", Type::kUint32, {facts.vertices}},
      {"target", Type::kUint32, {facts.edges}},
      {"weight", weight_type, {weights}},
      {"name_text", Type::kUint8, {name_bytes}},
      {"checksums", Type::kUint64, {kChecksums}},
      {"in_shards", Type::kUint64, {shard_rows}},
      {"in_degree", Type::kUint32, {facts.vertices}},
      {"in_source", Type::kUint32, {facts.edges}},
      {"in_weight", weight_type, {weights}},
      {"in_checksums", Type::kUint64, {kInChecksums - kInShards}}};
  if (!with_in_edges) datasets.resize(kInShards);
  return datasets;
}

Error damaged(const std::string& file, const std::string& dataset) {
  return bad_input(
      "{} is damaged: /{} does not match its checksum or size; prepare the graph again", file,
      dataset);
}

Header read_header(const std::string& path) {
  const hdf5::Reader reader(path);
  require_prepared(reader);
  const File file(path, File::Mode::kRead);
  Header header;
  header.file = path;
  for (const hdf5::Dataset& wanted : datasets_for({}, 0, 0, 0, 0, reader.has("in_checksums"))) {
    const hdf5::Dataset& found = header.datasets.emplace_back(reader.describe(wanted.name));
    if (found.bytes() > file.size()) throw damaged(path, found.name);
    if (found.bytes() > 0 && found.offset == 0) {
      throw bad_input("{} was repacked: undo that with `h5repack -l CONTI -f NONE`", path);
    }
  }
  read_checksums(file, header, kChecksums);
  if (header.has_in_edges()) read_checksums(file, header, kInChecksums);
  header.facts = read_single<Facts>(file, header, kFacts);
  require_shapes(header);
  const NameList notes(read_section<char>(file, header, kNotes));
  if (notes.size() < kSummary) throw damaged(path, "notes");
  for (std::size_t i = 0; i < notes.size(); ++i) header.notes.emplace_back(notes[i]);
  for (const VertexId start : read_section<VertexId>(file, header, kStarts))
    header.starts.push_back(start);
  read_shards(file, header);
  return header;
}

std::vector<std::uint64_t> read_first_in_edges(const File& file, const Header& header,
                                               const ShardTable& shards) {
  const Buffer<std::uint64_t> counts = read_section<std::uint64_t>(file, header, kInShards);
  std::vector<std::uint64_t> first(kShards + 1);
  for (std::size_t shard = 0, row = 0; shard < kShards; ++shard) {
    first[shard + 1] = first[shard] + (shards.vertices[shard] > 0 ? counts[row++] : 0);
  }
  return first;
}

GraphFacts Header::graph_facts() const {
  return {facts.vertices,
          facts.edges,
          facts.repeats_merged,
          facts.dead_ends,
          facts.undirected != 0,
          static_cast<WeightWidth>(facts.weight_bytes),
          static_cast<std::uint32_t>(facts.far_per_mille),
          has_in_edges()};
}

std::vector<std::uint64_t> Header::vertices_of(const Placement& placement) const {
  std::vector<std::uint64_t> counts(placement.ranks());
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    counts[rank] = placement.numbers().end(rank) - placement.numbers().begin(rank);
  }
  return counts;
}

std::vector<std::uint64_t> Header::edges_of(const Placement& placement) const {
  std::vector<std::uint64_t> counts(placement.ranks());
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    counts[rank] =
        first_edge[placement.runs().end(rank)] - first_edge[placement.runs().begin(rank)];
  }
  return counts;
}

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  // Hashing the hash is faster than seeding it, for which xxHash first derives a long secret.
  const std::uint64_t hash = XXH3_64bits(bytes.data(), bytes.size());
  return XXH3_64bits_withSeed(&hash, sizeof hash, seed);
}

std::uint64_t checksum(const Names& names) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < names.run().size(); ++i) {
    sum += checksum(std::as_bytes(names.run().text(i, i + 1)), names.first_in_run() + i);
  }
  return sum;
}

std::uint64_t checksum_windows(std::span<const std::uint64_t> bounds, const ReadElements& window) {
  if (bounds.front() == bounds.back()) return 0;
  const std::uint64_t first_window = bounds.front() / kWindowElements;
  std::atomic<std::uint64_t> total = 0;
  PerThread<Buffer<std::byte>> spares;
  parallel_for((bounds.back() - 1) / kWindowElements + 1 - first_window, [&](std::size_t i) {
    const std::uint64_t first = std::max(bounds.front(), (first_window + i) * kWindowElements);
    const std::uint64_t end = std::min(bounds.back(), (first_window + i + 1) * kWindowElements);
    const std::span<const std::byte> bytes = window(first, end - first, spares.mine());
    const std::size_t width = bytes.size() / (end - first);
    std::uint64_t sum = 0;
    auto bound = std::upper_bound(bounds.begin(), bounds.end(), first);
    for (std::uint64_t piece = first; piece < end; ++bound) {
      const std::uint64_t piece_end = std::min(end, *bound);
      if (piece_end == piece) continue;
      sum += checksum(bytes.subspan((piece - first) * width, (piece_end - piece) * width), piece);
      piece = piece_end;
    }
    total += sum;
  });
  return total;
}

std::vector<std::uint64_t> vertex_bounds(const Placement& placement, int rank) {
  std::vector<std::uint64_t> bounds;
  for (std::uint32_t shard = placement.runs().begin(rank); shard <= placement.runs().end(rank);
       ++shard) {
    bounds.push_back(placement.first_in_shard(shard));
  }
  return bounds;
}

}  // namespace graphbsp::prepared
