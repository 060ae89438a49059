// Named facts that are stored beside a result's datasets.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace graphbsp {

using Attribute = std::variant<std::int64_t, std::uint64_t, double, std::string,
                               std::vector<double>, std::vector<std::string>>;
using Attributes = std::map<std::string, Attribute>;

/// As a user would type it; lists are joined by spaces.
std::string to_text(const Attribute& attribute);

}  // namespace graphbsp
