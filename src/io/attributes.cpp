#include "graphbsp/io/attributes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace graphbsp {

std::string to_text(const Attribute& attribute) {
  return std::visit(
      []<class T>(const T& value) {
        if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
          return fmt::to_string(value);
        } else {
          return fmt::to_string(fmt::join(value, " "));
        }
      },
      attribute);
}

}  // namespace graphbsp
