// Top-K Personalized PageRank for many starts at a time. docs/architecture.md explains the method,
// and src/ppr has its stages.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/run/job.hpp"
#include "graphbsp/walk/starts.hpp"

namespace graphbsp {

class ExcludedPairs;

enum class PprMethod { kAuto, kWalks, kPush, kExact };
enum class Exclude { kNone, kSource, kNeighbors, kSourceAndNeighbors };

/// Each source gets the effort that `precision` needs, unless the method is kExact or one of the
/// members from `walks` to `tolerance` is set. Those fix the effort, and imply their method.
struct PprOptions {
  /// Between them, these two keep every tally below 2^63.
  static constexpr double kMinRestart = 1e-4;
  static constexpr std::uint64_t kMaxWalks = 10'000'000'000;
  static constexpr double kMaxPrecision = 0.9999;
  /// The least epsilon and tolerance: about the unit in which masses are summed.
  static constexpr double kFinest = 1e-13;
  /// Where the effort is fixed without a figure.
  static constexpr std::uint64_t kUsualWalks = 4000;
  static constexpr double kUsualTolerance = 1e-7;

  PprMethod method = PprMethod::kAuto;
  double restart = 0.15;
  std::uint64_t top = 100;
  double precision = 0.95;
  std::optional<std::uint64_t> walks{};
  bool refine = true;
  std::optional<std::uint32_t> max_steps{};
  std::optional<double> epsilon{};    // of push
  std::optional<double> tolerance{};  // of exact
  Exclude exclude = Exclude::kNone;
  /// Scores are divided by the ranked vertex's in-degree to this power.
  double normalize = 0;
  /// If set, only vertices that it accepts are ranked.
  std::function<bool(Vertex)> eligible{};
  /// If set, `rank_sources` leaves these out of their sources' rows.
  const ExcludedPairs* excluded_pairs = nullptr;
  /// Optional. A later engine on the same graph whose `eligible` has the same name takes it to
  /// accept the same vertices, and need not ask it about each.
  std::string eligible_name{};

  /// A member that fixes the effort, as the command line spells it, and the method that it implies.
  struct FixedEffort {
    std::string_view option;
    PprMethod method;
  };
  /// Those that are set.
  std::vector<FixedEffort> fixed_efforts() const;

  /// The same, with the method and the figures that a fixed effort implies. Throws if the options
  /// contradict each other or are out of range.
  PprOptions settled() const;
  bool excludes_source() const {
    return exclude == Exclude::kSource || exclude == Exclude::kSourceAndNeighbors;
  }
  bool excludes_neighbors() const {
    return exclude == Exclude::kNeighbors || exclude == Exclude::kSourceAndNeighbors;
  }
  /// Of settled options.
  bool fixed_effort() const { return walks || epsilon || tolerance; }
};

/// Consecutive rows of `top` entries, by falling score and then rising id, padded with kNoId.
struct RankedRows {
  std::uint64_t first_row = 0;
  Buffer<VertexId> vertices;
  Buffer<float> scores;
  Buffer<double> visits;    // by row: all that its walks made
  Buffer<float> precision;  // by row: its own estimate of its share of right entries

  std::size_t size() const { return visits.size(); }
};

class PprEngine {
 public:
  /// Collective. Follows weights if the run's graph has them. The run must outlive the engine.
  /// `rows` is about how many it will rank in all, or 0 if that is not known. For a few rows it
  /// skips an index that would take longer to build than it saves.
  PprEngine(Run& run, const PprOptions& options, std::uint64_t rows = 0);
  ~PprEngine();

  static Footprint footprint(const GraphShare& share, const PprOptions& options,
                             std::uint64_t rows);

  /// How many rows a call of `rank` needs to keep the ranks busy, and how many memory allows.
  std::size_t fewest_rows() const;
  std::size_t most_rows() const;

  /// Collective. Each rank gets an even share of the rows, in rank order. A row depends on its own
  /// start alone. `progress` is told what share of the work seems to be done.
  RankedRows rank(const Starts& starts, const std::function<void(double)>& progress = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace graphbsp
