// Turns an attempt's deviations into the likely errors of its scores, as each method warrants.
#pragma once

#include <span>
#include <vector>

#include "src/ppr/effort/effort.hpp"
#include "src/ppr/effort/promise.hpp"
#include "src/ppr/reduce/candidate.hpp"

namespace graphbsp::ppr {

/// How the candidates were chosen, taken while their scores are still counts times factors.
struct Selection {
  Selection() = default;
  /// `candidates` are the best by their counts, of which up to `wanted` were asked for.
  Selection(std::span<const Candidate> candidates, std::size_t wanted);

  /// The score that a vertex needed to become a candidate; 0 if every vertex with a count did.
  double threshold = 0;
  /// A count's variance over the count: the mass of a walker, in effect.
  double dispersion = 0;
};

/// What is known of an attempt on its source's owner.
struct AttemptFindings {
  const Effort& effort;
  const Totals& totals;
  Selection selection;
  std::span<const Candidate> candidates;  // by falling score
  double whole;                           // the mass that scores are shares of
  double rounding;                        // what summing masses as integers may have cost any score
  double largest_factor;
  bool all_eligible;  // whether every vertex that may be ranked is a candidate
};

/// `estimates` holds what the result refers to.
RowEvidence weigh_evidence(const AttemptFindings& findings, const Promise& promise,
                           std::vector<Estimate>& estimates);

}  // namespace graphbsp::ppr
