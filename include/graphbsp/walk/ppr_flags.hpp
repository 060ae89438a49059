// The command line's options for the PPR engine, for jobs that are built on it.
#pragma once

#include <optional>
#include <string>

#include "graphbsp/walk/ppr_engine.hpp"

namespace graphbsp {

/// How many vertices a row has.
class TopFlag {
 public:
  explicit TopFlag(std::uint64_t by_default) : asked_(by_default) {}

  void declare(Options& options, const std::string& help);
  void check(const Options& options);
  bool all() const { return !asked_; }
  /// K, where so many vertices can be ranked.
  std::uint64_t among(std::uint64_t eligible) const;

 private:
  std::optional<std::uint64_t> asked_;
  bool padded_ = true;  // text has no lines for a row's unused places
};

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
