#include "src/io/result/result_size.hpp"

#include <algorithm>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/saturate.hpp"

namespace graphbsp {
namespace {

/// HDF5's own structures and the attributes, some of which have a value for each rank.
std::uint64_t metadata_bytes(int ranks) { return 64 * kKiB + 64UL * ranks; }

/// A double in its longest form, such as -2.2250738585072014e-308, and a tab.
constexpr std::uint64_t kLongestNumber = 25;
constexpr std::uint64_t kShortestNumber = 2;

std::uint64_t capped(double bytes) { return std::min(bytes, 1e19); }

ResultSize dictionary_size(const GraphSizes& graph) {
  if (graph.name_bytes == 0) return {};
  const std::uint64_t names = graph.graph.vertices;
  const std::uint64_t padded = names * graph.longest_name;
  const std::uint64_t sides = names;
  return {saturating_sub(graph.name_bytes, names),
          std::min(padded, most_padded_bytes(names, graph.name_bytes)) + sides};
}

}  // namespace

ResultSize result_size(const GraphSizes& graph, std::uint64_t dataset_bytes, ResultFormat format,
                       bool per_vertex) {
  if (dataset_bytes == 0) return {};
  if (format == ResultFormat::kHdf5) {
    const ResultSize names = dictionary_size(graph);
    return {dataset_bytes + names.least, dataset_bytes + names.most + metadata_bytes(graph.ranks)};
  }
  const double vertices = std::max<std::uint64_t>(1, graph.graph.vertices);
  const double mean_id = std::max<double>(kShortestNumber, graph.name_bytes / vertices);
  // A name that opens with a quote is quoted, and a line may end in its side.
  const double longest_field = std::max(kLongestNumber, graph.longest_name + 5);
  const double fields = dataset_bytes / 8.0;
  if (per_vertex) {
    return {capped(vertices * mean_id),
            capped(vertices * std::max<double>(kLongestNumber, mean_id + 4) +
                   (fields - vertices) * longest_field)};
  }
  // A ranking's entry has 12 bytes in HDF5, and is a line of two ids and a score.
  return {capped(fields * mean_id),
          capped(dataset_bytes / 12.0 * (2 * longest_field + kLongestNumber))};
}

Footprint writing_footprint(const GraphShare& share, std::uint64_t dataset_bytes,
                            ResultFormat format, bool per_vertex) {
  std::uint64_t batches = 0;
  if (format != ResultFormat::kHdf5) {
    batches += std::min(4 * kMiB * thread_count(), dataset_bytes / share.ranks);
  }
  if (per_vertex) {
    // One column is written at a time, so most of a round's allowance is never used.
    batches += std::min(kMostRoundVertices, share.graph.vertices / share.ranks) * 40;
  }
  return {.fixed_bytes = kMiB, .optional_bytes = batches};
}

}  // namespace graphbsp
