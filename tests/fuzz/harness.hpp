// Takes bytes through all steps of reading a file, on one rank.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "graphbsp/io/graph_options.hpp"

namespace graphbsp::fuzz {

/// The first byte picks one of `formats`, the second the options, and the rest is the file.
/// Anything but success or a message for the user is a finding.
void read_as_one_of(std::span<const std::optional<GraphFormat>> formats,
                    std::span<const std::uint8_t> input);

}  // namespace graphbsp::fuzz
