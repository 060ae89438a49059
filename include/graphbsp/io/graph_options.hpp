// What the user said about the input graph.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graphbsp {

enum class GraphFormat {
  kEdgeList,
  kAdjList,
  kNeighbors,
  kDijkstra,
  kMatrixMarket,
  kMetis,
  kDimacs,
  kBin,
  kBinWeighted,
  kBinDegree,
  kSif,
  kNpy,
  kParquet
};

/// As --format spells it. An unknown name is an Error that lists the known ones.
GraphFormat format_named(std::string_view name);
std::string_view name_of(GraphFormat format);

/// What the job does with weights.
enum class WeightUse {
  kIgnored,
  kIfUsable,   // kept for later jobs, unless one is negative or no number
  kIfPresent,  // used where the input has them
  kRequired
};

/// The weight of an edge that is listed more than once.
enum class Repeats { kSum, kMax, kMin, kMean };
inline constexpr std::array<std::string_view, 4> kRepeatsNames{"sum", "max", "min", "mean"};

struct GraphOptions {
  /// Files, folders of part files, "-" or "pipein" for standard input, or one prepared graph.
  std::vector<std::string> files{};
  std::optional<GraphFormat> format{};
  bool undirected = false;
  bool reverse = false;
  std::string columns{};  // as typed: SRC,DST[,WEIGHT]
  std::optional<bool> header{};
  bool names = false;
  std::string encoding{};
  bool bipartite = false;
  std::string vertices_file{};
  std::optional<std::uint64_t> num_vertices{};
  std::optional<std::uint64_t> expected_edges{};  // checked against the input's records
  bool keep_duplicates = false;
  WeightUse weights = WeightUse::kIgnored;
  std::optional<Repeats> repeats{};  // without it, each weighted edge stays by itself
};

}  // namespace graphbsp
