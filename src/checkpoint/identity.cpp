#include "src/checkpoint/identity.hpp"

#include <fmt/format.h>

#include <vector>

namespace graphbsp {

std::string difference(const Identity& theirs, const Identity& ours, const std::string& our_name) {
  const auto entry = [](const Identity& identity, const std::string& key) {
    return identity.contains(key) ? key + " " + identity.at(key) : "no " + key;
  };
  std::vector<std::string> keys{"job", "graph"};  // these explain any other difference
  for (const Identity* identity : {&theirs, &ours}) {
    for (const auto& [key, value] : *identity) keys.push_back(key);
  }
  for (const std::string& key : keys) {
    if (entry(theirs, key) == entry(ours, key)) continue;
    return fmt::format("{}, and {} has {}", entry(theirs, key), our_name, entry(ours, key));
  }
  return {};
}

}  // namespace graphbsp
