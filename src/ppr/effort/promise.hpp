// Judges whether a row keeps the promise of docs/ppr.md, from its scores and their likely errors.
#pragma once

#include <cstdint>
#include <span>

namespace graphbsp::ppr {

/// A returned vertex is right if its exact score is at least this share of the exact Kth.
constexpr double tie_bound(double precision) { return 1 - (1 - precision) / 5; }
/// A vertex is negligible below this share of its row's best score, or below this score before
/// normalising.
inline constexpr double kNegligibleShare = 1e-6;
inline constexpr double kNegligibleScore = 1e-12;

/// The mean size of a normal variable, in standard deviations.
inline constexpr double kMeanSize = 0.8;

struct Estimate {
  float score;
  float error;  // one standard deviation
  /// How many vertices like it are likely to have been overlooked for each one that is listed.
  float overlooked;
};

struct RowEvidence {
  /// The candidates that are not negligible, by falling score.
  std::span<const Estimate> estimates;
  /// A relative error that all scores have in common, on top of their own.
  double shared_error;
  /// A vertex with up to this score could be missing from them without leaving a trace.
  double blind_spot;
  /// No vertex counts below this score.
  double negligible;
  /// Whether a row with fewer than K entries is likely to have all that can be reached.
  bool seems_whole;
};

struct Verdict {
  /// The expected share of right entries.
  double share;
  /// The factor by which the errors must shrink; 1 if the row keeps the promise.
  double excess;
};

struct Promise {
  std::uint64_t top;
  double precision;
  /// The share that a row must expect; at least `precision`.
  double aim;

  double expected_share(const RowEvidence& row) const;
  Verdict judge(const RowEvidence& row) const;
};

/// The chance that a standard normal variable exceeds `z`, to within 3e-4.
float normal_tail(float z);

}  // namespace graphbsp::ppr
