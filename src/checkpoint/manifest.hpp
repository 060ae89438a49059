// The small text file that commits a checkpoint. It is written last, and checks itself.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace graphbsp {

/// What a result depends on: "job", "graph", and options such as "--walks".
using Identity = std::map<std::string, std::string>;

struct Manifest {
  static constexpr int kVersion = 1;

  int version = kVersion;
  std::uint64_t generation = 0;
  std::uint64_t loop = 0;  // which of the job's loops the state is of
  std::uint64_t supersteps = 0;
  Identity identity;
  std::vector<std::uint64_t> sections;  // of the state file, in bytes
  std::uint64_t state_checksum = 0;

  std::string text() const;
  /// Nothing if the text is damaged. Of a later version, only that is read.
  static std::optional<Manifest> parse(const std::string& text);
};

/// The first difference, as "--walks 10, and this run has --walks 20"; empty if none.
std::string difference(const Identity& theirs, const Identity& ours,
                       const std::string& our_name = "this run");

}  // namespace graphbsp
