// Where a result goes, and in what form.
#pragma once

#include <array>
#include <filesystem>

namespace graphbsp {

enum class ResultFormat { kHdf5, kTsv, kDrunkardMob };
inline constexpr std::array kResultFormatNames{"hdf5", "tsv", "drunkardmob"};

/// HDF5 for the endings .h5 and .hdf5, else TSV.
ResultFormat format_for(const std::filesystem::path& path);

struct MemoryResult;

struct Destination {
  std::filesystem::path path{};  // "-" is standard output
  ResultFormat format = format_for(path);
  bool overwrite = true;
  /// In place of a file, every rank gets the whole result here. The format is then kHdf5.
  MemoryResult* memory = nullptr;
};

}  // namespace graphbsp
