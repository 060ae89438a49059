// Typed columns in files and in memory.
#pragma once

#include "graphbsp/io/memory_table.hpp"
#include "src/io/columns/typed_columns.hpp"

namespace graphbsp {

/// An integer array of shape (E, 2) or (2, E). One of shape (2, 2) is refused, unless
/// `rows_are_edges`.
std::unique_ptr<ColumnSource> open_npy(const std::string& path, bool rows_are_edges);

/// A block is a row group. Refused in a build without Arrow.
std::unique_ptr<ColumnSource> open_parquet(const std::string& path);

std::unique_ptr<ColumnSource> open_table(const MemoryTable& table);

inline std::unique_ptr<ColumnSource> open_columns(const std::string& path, GraphFormat format,
                                                  const GraphOptions& options) {
  if (const MemoryTable* table = find_table(path)) return open_table(*table);
  return format == GraphFormat::kNpy ? open_npy(path, !options.columns.empty())
                                     : open_parquet(path);
}

}  // namespace graphbsp
