// How the ranks fill a MemoryResult.
#pragma once

#include <span>

#include "graphbsp/io/memory_result.hpp"
#include "src/io/hdf5.hpp"

namespace graphbsp {

/// Makes room for the datasets, which hold numbers. They are the caller's to keep, and so lie
/// outside the session's budget.
void allocate_datasets(MemoryResult& result, std::span<const hdf5::Dataset> datasets);

/// With several ranks, each starts from zeros and fills in some rows. The second call, which is
/// collective, gives it those of the others.
void clear_datasets(MemoryResult& result);
void complete_datasets(MemoryResult& result, Communicator& comm);

}  // namespace graphbsp
