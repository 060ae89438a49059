// Quantities as people read them.
#pragma once

#include <cstdint>
#include <string>

namespace graphbsp {

/// "1.5 GiB"
std::string format_bytes(std::uint64_t bytes);
/// "42.0 s", "3 min 20 s", "5 h 02 min"
std::string format_seconds(double seconds);
/// "1,234,567"
std::string format_count(std::uint64_t count);
/// "1 vertex", "1,234 vertices"; the plural is the noun with an s unless it is given.
std::string counted(std::uint64_t count, const std::string& noun, const std::string& plural = "");

}  // namespace graphbsp
