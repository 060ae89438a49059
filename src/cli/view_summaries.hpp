// What `show` says of all vertices together.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "src/cli/stored_result.hpp"

namespace graphbsp {

/// Calls `visit(index, value)` for each value of the dataset, row after row, in bounded memory.
void scan(const StoredResult& result, const std::string& dataset,
          const std::function<void(std::uint64_t, double)>& visit);

std::string view_degrees(const StoredResult& result);
std::string view_cores(const StoredResult& result, std::uint64_t top);
std::string view_triangles(const StoredResult& result);

/// Of a dataset with several values for each vertex: the first columns' ranges, or some whole rows.
std::string view_matrix(const StoredResult& result, const std::string& dataset, std::uint64_t top);
std::string view_matrix_rows(const StoredResult& result, const std::string& dataset,
                             const std::vector<std::uint64_t>& rows);

}  // namespace graphbsp
