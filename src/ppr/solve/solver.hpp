// Personalized PageRank by iteration over the edges, for a batch of starts at a time.
//
// Each start has a lane in every vertex's scores, and one pass over the edges serves all lanes. A
// lane's arithmetic involves no other lane, and a lane can stand still while others go on. So a
// start's scores have the same bits on any ranks and threads, and in any batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graphbsp/vertex/engine.hpp"
#include "graphbsp/vertex/out_weights.hpp"
#include "src/ppr/records.hpp"
#include "src/ppr/reduce/factors.hpp"
#include "src/ppr/solve/convergence.hpp"
#include "src/ppr/solve/reach.hpp"

namespace graphbsp::ppr {

/// What all batches share.
struct SolverSetting {
  /// Collective. `goal` is the relative error that the scores must be able to reach; with
  /// `stops_early`, passes are arranged for a loose one.
  SolverSetting(VertexEngine& layouts, double restart, double goal, bool stops_early);

  /// Whether floats round finely enough, given weights in a moderate range.
  static bool floats_suffice(double restart, double goal);

  const Graph& graph;
  Neighbors in_edges;
  OutWeights out_weights;
  Reach reach;
  double restart;
  bool uses_floats;
  Convergence::Acceleration acceleration;
  /// For a bipartite graph whose sides take turns, which halves the work: each side's vertices.
  std::vector<Bitset> sides;
};

/// A lane's best scores on this rank.
struct Reading {
  std::size_t needed = 0;  // set by the caller; 0 leaves the lane out
  /// The `needed` best by mass times factor, and some more. The whole mass is kWholeMass.
  Buffer<Visit> visits{};
  Mass unsettled = 0;  // over all ranks
};

/// All members but the const ones are collective.
class Solver {
 public:
  /// The batch sizes that have a kernel. Floats then fill a cache line for each vertex.
  static constexpr std::size_t kWidths[] = {1, 4, 16};
  /// Of a thread, while it reads.
  static constexpr std::size_t kMostBins = 1 << 13;

  static std::unique_ptr<Solver> make(SolverSetting& setting, std::size_t width);
  static std::uint64_t bytes_a_slot(std::size_t width, bool floats) {
    return 2 * width * (floats ? sizeof(float) : sizeof(double));
  }
  virtual ~Solver() = default;

  virtual std::size_t width() const = 0;
  /// Where sides take turns, the first seeds of all starts must be on `side`.
  virtual void start(std::span<const std::span<const Seed>> batch, int side) = 0;
  /// Two passes for the lanes whose bits are set.
  virtual void advance(std::uint32_t moving_lanes) = 0;
  virtual const Convergence& convergence(std::size_t lane) const = 0;
  /// A reading for each lane of the batch. If `upper_estimates`, each mass is an upper estimate: a
  /// positive deviation is added to it, so that a vertex whose score is still rising is not left
  /// out. Ranking::conclude takes that off again.
  virtual void read(const Factors& factors, bool upper_estimates, std::span<Reading> readings) = 0;
  /// As of the lane's last reading.
  virtual double score(std::size_t lane, Vertex vertex) const = 0;
};

}  // namespace graphbsp::ppr
