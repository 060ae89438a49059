// HDF5 for one process. Bulk data bypasses it: one rank lays out contiguous datasets, and every
// rank then reads or writes its own bytes at their offsets. No HDF5 call is collective, so none can
// hang, or report success on a full disk.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graphbsp/io/attributes.hpp"

namespace graphbsp::hdf5 {

/// How a file begins.
inline constexpr std::string_view kSignature = "\211HDF\r\n\032\n";

/// Little-endian in the file. kText is UTF-8, padded with zeros to a fixed width.
enum class Type { kUint8, kUint32, kUint64, kInt64, kFloat32, kFloat64, kText };

struct Dataset {
  std::string name;
  Type type = Type::kUint8;
  std::vector<std::uint64_t> shape;
  std::size_t text_width = 0;  // 0 in a file whose strings vary in length
  std::uint64_t offset = 0;    // in the file; 0 if it is empty or not contiguous

  std::uint64_t row_bytes() const;
  std::uint64_t bytes() const { return shape[0] * row_bytes(); }
};

/// Makes a file with these datasets, reserves their space on the disk and sets their offsets. All
/// that HDF5 itself writes lies before the first of them.
void lay_out(const std::filesystem::path& path, std::span<Dataset> datasets);

/// Adds the root attributes that the file lacks.
void add_attributes(const std::filesystem::path& path, const Attributes& attributes);

inline constexpr std::size_t kTextsPerCall = 1 << 17;
/// Writes rows of a dataset of `all_rows` strings that vary in length, and makes it if need be.
/// For one process at a time.
void add_texts(const std::filesystem::path& path, const std::string& dataset,
               std::uint64_t all_rows, std::uint64_t first_row, std::span<const char* const> texts);

/// Whether a regular file begins as HDF5 does.
bool is_hdf5(const std::filesystem::path& path);

/// Every failure is bad input that names the file.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path);
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  const std::string& name() const { return name_; }
  Attributes attributes() const;
  std::vector<std::string> dataset_names() const;
  bool has(const std::string& dataset) const;
  Dataset describe(const std::string& dataset) const;

  /// Whole rows, converted to T: std::int64_t, std::uint64_t, float, double or std::string.
  template <class T>
  std::vector<T> read(const std::string& dataset, std::uint64_t first_row = 0,
                      std::uint64_t max_rows = UINT64_MAX) const;
  /// Whole rows as they are stored. Strings that vary in length each end in a NUL.
  std::string read_bytes(const std::string& dataset, std::uint64_t first_row,
                         std::uint64_t max_rows) const;

 private:
  std::string name_;
  std::int64_t file_;
};

}  // namespace graphbsp::hdf5
