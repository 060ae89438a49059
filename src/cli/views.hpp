// The tables that `show` prints.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/cli/stored_result.hpp"

namespace graphbsp {

struct RowChoice {
  std::vector<std::string> sources;  // as typed; none for the first or the best
  std::uint64_t top = 10;
};

std::string view_rankings(const StoredResult& result, const RowChoice& selection);
std::string view_walks(const StoredResult& result, const RowChoice& selection);
std::string view_vertices(const StoredResult& result, const RowChoice& selection);
std::string view_path(const StoredResult& result, const std::string& target);
std::string view_statistics(const StoredResult& result, std::uint64_t max_rows);

}  // namespace graphbsp
