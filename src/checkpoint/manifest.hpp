// The small text file that commits a checkpoint. It is written last, and checks itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/checkpoint/identity.hpp"

namespace graphbsp {

struct Manifest {
  static constexpr int kVersion = 1;

  int version = kVersion;
  /// Whether release 0.1.0 began the run, with the defaults that it had. Its manifests lack the
  /// line that says otherwise.
  bool first_defaults = false;
  std::uint64_t generation = 0;
  std::uint64_t loop = 0;  // which of the job's loops the state is of
  std::uint64_t supersteps = 0;
  Identity identity;
  std::vector<std::uint64_t> sections;  // of the state file, in bytes
  std::uint64_t state_checksum = 0;

  std::string text() const;
  /// Returns nothing if the text is damaged. From a manifest of a later format, only `version` is
  /// read.
  static std::optional<Manifest> parse(const std::string& text);
};

}  // namespace graphbsp
