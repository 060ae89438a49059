// What an output's path stands for, and whether a result may go there.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "graphbsp/core/error.hpp"
#include "graphbsp/io/destination.hpp"

namespace graphbsp {

/// Of `-`, /dev/stdout, /dev/stderr and /dev/fd/N. Opening those anew would lose a shell's `>>`.
std::optional<int> descriptor_named(const std::filesystem::path& path);
/// A descriptor, a pipe or a device: only rank 0 can write it, and only in order.
bool is_stream(const std::filesystem::path& path);
/// Through links, even dangling ones, so that a result lands where the link points.
std::filesystem::path followed(std::filesystem::path path);

/// With the reason that errno gives.
Error unwritable(const std::filesystem::path& path);
/// Refuses a name such as a.tsv.gz, which promises what no writer does.
void refuse_packed_name(const std::filesystem::path& path);
/// Refuses an output that `inputs` names, or that one of their folders would hold as a part.
void protect_inputs(const std::filesystem::path& output, const std::vector<std::string>& inputs);
/// Refuses a checkpoint folder whose files a resumed run would read as parts of its `inputs`.
void protect_inputs_from_checkpoints(const std::filesystem::path& folder,
                                     const std::vector<std::string>& inputs);
/// Refuses a file of `bytes` that its disk cannot hold.
void require_space(const std::filesystem::path& path, std::uint64_t bytes);

}  // namespace graphbsp
