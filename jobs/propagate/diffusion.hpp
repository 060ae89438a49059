// The hops of one batch of columns.
//
// A is the product of a factor for each row, the weights, and a factor for each column. A vertex
// applies its column's factor before it shares its values, so an unweighted edge costs one
// addition.
#pragma once

#include <cstdint>

#include "graphbsp/vertex/engine.hpp"
#include "jobs/propagate/feature_store.hpp"

namespace graphbsp::propagate {

enum class Scaling { kSymmetric, kRow, kColumn };

struct Settings {
  std::uint32_t hops = 10;
  double restart = 0.15;
  Scaling scaling = Scaling::kSymmetric;
  bool self_loops = false;
};

class Diffusion {
 public:
  static Footprint footprint(const GraphShare& share, const Settings& settings);

  /// Collective.
  Diffusion(const Graph& graph, const Settings& settings);

  /// X, which the caller fills.
  VertexArray<BatchValues>& features() { return features_; }
  /// Collective, whenever X has been filled. Each column is computed in units of a power of two
  /// near its largest value. That changes no digit, and keeps all products within a float's range.
  void choose_units();
  /// Sets Z to X.
  void start();
  /// Collective. Sets Z to (1 - restart) A Z + restart X.
  void hop(bool is_last);

  /// By vertex: Z after the last hop, and before that what the vertex shares of it.
  BatchValues* data() { return current_.data() + targets_.ghosts.first_owned(); }
  /// Free for any use between hops.
  Buffer<BatchValues>& spare() { return next_; }

 private:
  struct Factors {
    float row;  // with 1 - restart in it
    float column;
    float loop;  // the weight of the loop that --self-loops adds, or 0
  };

  void find_factors();
  BatchValues largest_of(const BatchValues* values) const;
  void hop_rows(const EdgeBlock& block, std::uint32_t first, std::uint32_t end, auto weight_of,
                bool is_last);

  const Graph& graph_;
  Settings settings_;
  /// Weights are multiplied by this, which leaves A as it is and keeps them within a float's range.
  double weight_scale_ = 1;
  VertexArray<Factors> factors_;
  Neighbors targets_;
  VertexArray<BatchValues> features_;
  BatchValues unit_{};
  BatchValues per_unit_{};
  bool may_overflow_ = false;    // the result itself
  Buffer<BatchValues> current_;  // by slot
  Buffer<BatchValues> next_;
};

}  // namespace graphbsp::propagate
