// Top-K Personalized PageRank for many starts at a time. docs/architecture.md explains the method.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

enum class PprMethod { kWalks, kPush, kExact };
enum class Exclude { kNone, kSource, kSourceAndNeighbors };
enum class Normalize { kNone, kDegree, kSqrtDegree };

struct PprOptions {
  /// Between them, these two keep every tally below 2^63.
  static constexpr double kMinRestart = 1e-4;
  static constexpr std::uint64_t kMaxWalks = 10'000'000'000;

  PprMethod method = PprMethod::kWalks;
  double restart = 0.15;
  std::uint64_t top = 100;
  std::uint64_t walks = 4000;
  bool refine = true;
  std::optional<std::uint32_t> max_steps{};
  double epsilon = 1e-4;    // of push
  double tolerance = 1e-7;  // of exact
  Exclude exclude = Exclude::kNone;
  Normalize normalize = Normalize::kNone;
  /// If set, only vertices that it accepts are ranked.
  std::function<bool(Vertex)> eligible{};
  std::uint64_t seed = 0;

  bool refines() const { return method == PprMethod::kWalks && refine && !max_steps; }
};

struct Seed {
  VertexNumber vertex;
  double share;
};

/// Where walks begin: a source or a weighted set for each row. The same on every rank.
class Starts {
 public:
  std::size_t size() const { return first_.size() - 1; }
  /// In rising order, each vertex once, with shares that add up to 1.
  std::span<const Seed> operator[](std::size_t row) const {
    return seeds_.span().subspan(first_[row], first_[row + 1] - first_[row]);
  }

  void add(VertexNumber source) { add({{Seed{source, 1}}}); }
  /// Shares are relative, not negative and not all 0. A vertex may occur more than once.
  void add(std::span<const Seed> seeds);

 private:
  Buffer<Seed> seeds_;
  Buffer<std::uint64_t> first_{1, 0};
};

/// Consecutive rows of `top` entries, by falling score and then rising id, padded with kNoId.
struct RankedRows {
  std::uint64_t first_row = 0;
  Buffer<VertexId> vertices;
  Buffer<float> scores;
  Buffer<double> visits;  // by row: all that its walks made

  std::size_t size() const { return visits.size(); }
};

/// A rank's memory for the engine, beyond the graph's own.
struct PprMemory {
  std::uint64_t fixed;
  std::uint64_t edge_layouts;  // if they are resident
};

class PprEngine {
 public:
  /// Collective. Follows weights if the graph has them. The graph must outlive the engine.
  PprEngine(const Graph& graph, PprOptions options);
  ~PprEngine();

  static PprMemory memory_for(const GraphShare& share, const PprOptions& options);

  /// How many rows a call of `rank` needs to keep the ranks busy, and how many memory allows.
  std::size_t fewest_rows() const;
  std::size_t most_rows() const;

  /// Collective. Each rank gets an even share of the rows, in rank order. A row depends on its own
  /// start alone. `after_superstep` is told how many rows are finished.
  RankedRows rank(const Starts& starts,
                  const std::function<void(std::size_t)>& after_superstep = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace graphbsp
