// A prepared graph's sizes for the plan, which take no reading of its edges.
#pragma once

#include <memory>

#include "src/io/prepared/open.hpp"

namespace graphbsp {

GraphSizes prepared_sizes(const std::shared_ptr<const PreparedGraph>& prepared, int ranks);
/// In bytes. It reads all names.
std::uint64_t longest_name(const prepared::Header& header);

}  // namespace graphbsp
