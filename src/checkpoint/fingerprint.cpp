#include "src/checkpoint/fingerprint.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <atomic>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/graph/names.hpp"
#include "src/core/checksum.hpp"

namespace graphbsp {
namespace {

template <class T>
std::uint64_t hash(const T* values, std::size_t count, std::uint64_t seed) {
  return XXH3_64bits_withSeed(values, count * sizeof(T), seed);
}

std::uint64_t hash_row(const EdgeBlock& edges, std::uint32_t row, VertexId id) {
  const std::uint32_t first = edges.begin(row);
  const std::uint32_t degree = edges.degree(row);
  const std::uint64_t ends = hash(edges.neighbors + first, degree, mix(raw(id)));
  if (degree == 0) return ends;  // a rank without edges has no weights either
  if (edges.narrow_weights != nullptr) return hash(edges.narrow_weights + first, degree, ends);
  return edges.wide_weights != nullptr ? hash(edges.wide_weights + first, degree, ends) : ends;
}

}  // namespace

std::string fingerprint(const Graph& graph) {
  constexpr std::size_t kGrain = 16384;
  std::atomic<std::uint64_t> sum = 0;
  graph.out_edges().for_each_block([&](const EdgeBlock& edges) {
    parallel_ranges(edges.end_row - edges.first_row, kGrain, [&](std::size_t from, std::size_t to) {
      std::uint64_t part = 0;
      for (std::size_t row = edges.first_row + from; row < edges.first_row + to; ++row) {
        part += hash_row(edges, row, graph.ids()[row]);
      }
      sum += part;
    });
  });
  if (const Names* names = graph.names()) {
    for (std::size_t i = 0; i < names->run().size(); ++i) {
      const std::uint64_t id = names->first_in_run() + i;
      const std::string_view name = names->run()[i];
      sum += hash(name.data(), name.size(), random_bits(id, names->side(VertexId(id))));
    }
  }
  return fmt::format("{:016x} of {} vertices and {} edges", graph.comm().sum(sum),
                     graph.facts().vertices, graph.facts().edges);
}

std::string fingerprint(const std::filesystem::path& file) {
  const File contents(file, File::Mode::kRead);
  return fmt::format("with contents {:016x}", checksum_share(contents, 0, contents.size(), 0, 1));
}

}  // namespace graphbsp
