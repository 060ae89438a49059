// The command line's options for the PPR engine, which `ppr` and `recommend` share.
#pragma once

#include <optional>
#include <string>

#include "graphbsp/walk/ppr_engine.hpp"
#include "src/walk/excluded_pairs.hpp"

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
class MethodFlags {
 public:
  explicit MethodFlags(PprOptions& ppr) : ppr_(ppr) {}

  void declare(Options& options);
  /// Refuses options that contradict each other, and settles the others. `counts_walks` names any
  /// further option in effect that needs a fixed number of walks.
  void check(Options& options, std::string_view counts_walks = {});
  /// See Job::adopt_first_defaults.
  std::string adopt_first_defaults(const Options& options);

 private:
  PprOptions& ppr_;
  std::optional<double> damping_;
};

/// Which vertices may be ranked, and what their scores are divided by.
struct FilterFlags {
  std::string only{};
  std::optional<int> only_side{};
  std::string exclude_pairs{};
  mutable std::optional<std::uint64_t> pair_count{};  // estimated once, for the plan

  void declare(Options& options, PprOptions& ppr);
  bool filters() const { return !only.empty() || only_side.has_value(); }
  Footprint footprint(const GraphShare& share, const SourceFlags& sources) const;
  /// Collective. Sets `ppr.eligible`, and returns how many vertices pass.
  std::uint64_t apply(Run& run, const SourceFlags& sources, PprOptions& ppr) const;
  /// Collective.
  std::optional<ExcludedPairs> read_pairs(Run& run, const Sources& sources,
                                          const SourceFlags& flags) const;
};

}  // namespace graphbsp
