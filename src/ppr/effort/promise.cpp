// The promise has three parts, and a row passes only if it expects to keep each by itself: the
// share of right entries, the scores' mean error, and no large loss even in an unlucky case.
#include "src/ppr/effort/promise.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace graphbsp::ppr {
namespace {

/// A row may fall this far below the precision, but for one row in 100.
constexpr double kRowSlack = 0.15;
/// In the unlucky case, all returned scores are this many standard deviations too high, and all
/// others as much too low. Errors can be that correlated, as among the leaves of one hub.
constexpr float kUnluckyErrors = 1.5;
/// The promise bounds the scores' mean error, and a row aims this far below it.
constexpr double kErrorMargin = 1.03;
/// When two vertices swap places at the cut, both have errors. So each is allowed only this share
/// of the margin within which scores count as tied.
constexpr double kTiePerVertex = 0.7;

/// A row's evidence, as it would be with errors that are `excess` times smaller.
class Outlook {
 public:
  Outlook(const Promise& promise, const RowEvidence& row, double excess)
      : promise_(promise),
        all_(row.estimates),
        entries_(all_.first(std::min<std::size_t>(promise.top, all_.size()))),
        scale_(static_cast<float>(1 / excess)),
        shared_error_(row.shared_error),
        blind_spot_(row.blind_spot / (excess * excess)),
        cut_(find_cut(row.negligible)) {}

  bool full() const { return entries_.size() == promise_.top; }
  bool sees_the_cut() const { return blind_spot_ * tie_bound(promise_.precision) <= cut_; }

  /// An entry is wrong if it is truly below the cut, and one is displaced for each other vertex
  /// that is truly above it. Both count the same mistakes, so their mean is taken.
  double share() const {
    if (entries_.empty()) return 1;
    if (!full()) {
      double present = 0;
      for (const Estimate& entry : entries_) present += 1 + overlooked(entry);
      return entries_.size() / std::min<double>(present, promise_.top);
    }
    const auto tie = static_cast<float>(kTiePerVertex * (1 - tie_bound(promise_.precision)) * cut_);
    const auto cut = static_cast<float>(cut_);
    float mistakes = 0;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const Estimate& vertex = all_[i];
      const float error = std::max(scale_ * vertex.error, tie / 64);
      const bool returned = i < entries_.size();
      const float absent = overlooked(vertex) + (returned ? 0.0F : 1.0F);
      if (returned) mistakes += normal_tail((vertex.score - cut + tie) / error);
      if (absent > 0) mistakes += absent * normal_tail((cut + tie - vertex.score) / error);
    }
    return std::max(0.0, 1 - mistakes / 2.0 / entries_.size());
  }

  double mean_error() const {
    double sum = 0;
    for (const Estimate& entry : entries_) sum += entry.error / entry.score;
    const double own = kMeanSize * sum / std::max<std::size_t>(entries_.size(), 1);
    return kErrorMargin * scale_ * std::sqrt(own * own + shared_error_ * shared_error_);
  }

  bool survives_bad_luck() const {
    const auto bearable =
        static_cast<std::size_t>(promise_.top * (1 - promise_.precision + kRowSlack) + 1e-9);
    if (bearable >= std::min(entries_.size(), all_.size() - entries_.size())) return true;
    const auto first_too_many = [&](std::span<const Estimate> some, float shift, auto before) {
      std::vector<float> scores(some.size());
      for (std::size_t i = 0; i < some.size(); ++i) {
        scores[i] = some[i].score + shift * scale_ * some[i].error;
      }
      std::nth_element(scores.begin(), scores.begin() + bearable, scores.end(), before);
      return scores[bearable];
    };
    return first_too_many(entries_, -kUnluckyErrors, std::less()) >=
           first_too_many(all_.subspan(entries_.size()), kUnluckyErrors, std::greater()) *
               tie_bound(promise_.precision);
  }

 private:
  /// More effort makes fewer vertices go unnoticed, and faster than it shrinks errors.
  float overlooked(const Estimate& vertex) const { return vertex.overlooked * scale_ * scale_; }

  /// Between the Kth vertex and the next, counting the overlooked ones.
  double find_cut(double negligible) const {
    double count = 0;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      count += 1 + overlooked(all_[i]);
      if (count < promise_.top) continue;
      return (all_[i].score + all_[std::min(i + 1, all_.size() - 1)].score) / 2.0;
    }
    return negligible;
  }

  const Promise& promise_;
  std::span<const Estimate> all_;
  std::span<const Estimate> entries_;
  float scale_;
  double shared_error_;
  double blind_spot_;
  double cut_;
};

}  // namespace

// Abramowitz and Stegun's formula 26.2.18. Unlike erf, it has the same bits on every CPU.
float normal_tail(float z) {
  const float x = std::min(std::abs(z), 16.0F);
  const float base = 1 + x * (0.196854F + x * (0.115194F + x * (0.000344F + x * 0.019527F)));
  const float tail = 0.5F / (base * base * (base * base));
  return z >= 0 ? tail : 1 - tail;
}

double Promise::expected_share(const RowEvidence& row) const {
  const Outlook outlook(*this, row, 1);
  if (outlook.full() || outlook.sees_the_cut() || row.seems_whole) return outlook.share();
  return static_cast<double>(row.estimates.size()) / top;
}

Verdict Promise::judge(const RowEvidence& row) const {
  constexpr double kHopeless = 1e6;
  double excess = 1;
  // Search for the least factor that passes. The first steps are fine, as they decide the next
  // attempt's cost.
  for (; excess < kHopeless; excess *= excess < 4 ? 1.25 : 2) {
    const Outlook outlook(*this, row, excess);
    if (outlook.sees_the_cut() && outlook.mean_error() <= 1 - precision && outlook.share() >= aim &&
        outlook.survives_bad_luck()) {
      break;
    }
  }
  return {expected_share(row), excess};
}

}  // namespace graphbsp::ppr
