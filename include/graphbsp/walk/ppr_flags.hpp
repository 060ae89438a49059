// The command line's options for the PPR engine, for jobs that are built on it.
#pragma once

#include <optional>
#include <string>

#include "graphbsp/walk/ppr_engine.hpp"

namespace graphbsp {

/// How scores are computed.
struct MethodFlags {
  std::optional<double> damping{};
  bool no_refine = false;

  void declare(Options& options, PprOptions& ppr);
  /// Refuses the options of the methods that are not used.
  void check(Options& options, PprOptions& ppr) const;
};

/// Which vertices may be ranked.
struct FilterFlags {
  std::string only{};
  std::optional<int> only_side{};

  void declare(Options& options);
  bool filters() const { return !only.empty() || only_side.has_value(); }
  /// Collective. Sets `ppr.eligible`, and returns how many vertices pass.
  std::uint64_t apply(const Graph& graph, const std::string& encoding, PprOptions& ppr) const;
};

}  // namespace graphbsp
