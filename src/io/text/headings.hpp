// What a column's heading says about it.
#pragma once

#include <string_view>

namespace graphbsp {

enum class Heading {
  kUnknown,
  kSource,
  kTarget,
  kVertex,  // user, gene, parent, ...: also plausible as a name
  kWeight,
  kMeasure,  // score, value, ...: a weight, unless another column is plainly one
  kTime,
  kAttribute,  // an edge's own id, its type, ...
};

/// Letter case, punctuation, a unit in brackets and endings such as "id" make no difference.
Heading classify_heading(std::string_view text);

/// NA, -, null and the like.
bool is_missing_value(std::string_view text);

}  // namespace graphbsp
