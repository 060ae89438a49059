// What a column's heading says about it.
#pragma once

#include <string_view>

namespace graphbsp {

/// Those up to kId head a column of vertices.
enum class Heading {
  kSource,
  kTarget,
  kUser,
  kItem,
  kVertex,  // node, gene, parent, ...
  kId,      // by itself, so it may also be the row's own
  kWeight,
  kMeasure,  // score, value, ...: a weight, unless another column is plainly one
  kTime,
  kLabel,  // a row's number, an edge's type, ...
  kUnknown
};

inline bool is_quantity(Heading heading) {
  return heading >= Heading::kWeight && heading <= Heading::kTime;
}

inline bool is_weight(Heading heading) { return is_quantity(heading) && heading != Heading::kTime; }

/// Letter case, punctuation, digits, a unit in brackets and words such as "id" make no difference.
Heading classify_heading(std::string_view text);

/// source and target, user and item, gene1 and gene2, and the like.
bool head_two_ends(std::string_view first, std::string_view second);

/// from_address and to_address: alike but for their first words. Not valid_from and valid_to.
bool head_source_and_target(std::string_view first, std::string_view second);

/// community, cluster or pathway: a name that many vertices may share.
bool heads_groups(std::string_view text);

/// key, type, rank or transaction_id: numbers that name something, and measure nothing.
bool heads_codes(std::string_view text);

/// id, gene, or x and V1 as R has them; but no numbered name such as node7.
bool heads_a_list(std::string_view text);

/// set, Gene Set or set_id; but not asset or dataset.
bool heads_sets(std::string_view text);

/// node1 and node7, or u and x.
bool are_of_a_series(std::string_view one, std::string_view other);

/// Alike but for a 1 and a 2, a 0 and a 1, or an A and a B.
bool are_twins(std::string_view first, std::string_view second);

/// Neither a number nor a mark for a missing one, such as NA.
bool is_word(std::string_view cell);

}  // namespace graphbsp
