// Top-K Personalized PageRank for many starts at a time. docs/architecture.md explains the method.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/run/job.hpp"
#include "graphbsp/walk/starts.hpp"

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

  bool refines() const { return method == PprMethod::kWalks && refine && !max_steps; }
};

/// Consecutive rows of `top` entries, by falling score and then rising id, padded with kNoId.
struct RankedRows {
  std::uint64_t first_row = 0;
  Buffer<VertexId> vertices;
  Buffer<float> scores;
  Buffer<double> visits;  // by row: all that its walks made

  std::size_t size() const { return visits.size(); }
};

class PprEngine {
 public:
  /// Collective. Follows weights if the run's graph has them. The run must outlive the engine.
  PprEngine(Run& run, PprOptions options);
  ~PprEngine();

  static Footprint footprint(const GraphShare& share, const PprOptions& options,
                             std::uint64_t rows);

  /// How many rows a call of `rank` needs to keep the ranks busy, and how many memory allows.
  std::size_t fewest_rows() const;
  std::size_t most_rows() const;

  /// Collective. Each rank gets an even share of the rows, in rank order. A row depends on its own
  /// start alone. `progress` is told how many rows are finished.
  RankedRows rank(const Starts& starts, const std::function<void(std::size_t)>& progress = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace graphbsp
