// Whether a stored file still holds what was written to it.
#pragma once

#include <cstdint>
#include <string>

#include "src/cli/stored_result.hpp"

namespace graphbsp {

/// Results of release 0.1 have none.
bool has_checksums(const Attributes& attributes);
/// Of the dataset as it is in the file now.
std::uint64_t checksum_of(const hdf5::Reader& file, const std::string& dataset);
/// Refuses `file` as damaged if its `attributes` give another checksum for the dataset.
void require_checksum(const std::string& file, const Attributes& attributes,
                      const std::string& dataset, std::uint64_t found);

/// Reads all of a result or a prepared graph, and returns what `show --check` prints. Throws if it
/// is damaged, or has no checksums to tell by.
std::string check_whole(const StoredResult& result);

}  // namespace graphbsp
