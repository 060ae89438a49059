// A checksum of a file that many ranks write, in any pieces and any order: the checksums of the
// pieces just add up, wherever they were cut. It guards against damage, not against forgery.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "graphbsp/core/file.hpp"

namespace graphbsp {

/// Of `bytes` as they lie from `offset` on. Part of the formats of checkpoints and results.
std::uint64_t checksum_at(std::uint64_t offset, std::span<const std::byte> bytes);

/// Of the `part`th of `parts` even shares of a stretch of the file.
std::uint64_t checksum_share(const File& file, std::uint64_t offset, std::uint64_t bytes, int part,
                             int parts);

}  // namespace graphbsp
