// A result in memory. It has the datasets and attributes that its file would have: see
// docs/results.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graphbsp/graph/names.hpp"
#include "graphbsp/io/attributes.hpp"

namespace graphbsp {

/// All names of a graph, by id.
struct Dictionary {
  NameList names;
  std::optional<VertexId> first_of_side_1;  // of a bipartite graph
};

struct MemoryDataset {
  enum class Type { kInt64, kFloat32, kFloat64 };

  std::string name;
  Type type = Type::kInt64;
  std::vector<std::uint64_t> shape;
  std::span<std::byte> bytes;
  std::shared_ptr<void> owner{};  // of the bytes

  /// Row after row. T must be the dataset's type.
  template <class T>
  std::span<const T> values() const {
    return records_in<T>(bytes);
  }
};

struct MemoryResult {
  std::vector<MemoryDataset> datasets;
  Attributes attributes;
  std::optional<NameList> set_names;
  /// Null where the ids are the user's numbers. A graph's results share one.
  std::shared_ptr<const Dictionary> dictionary;

  /// Throws if there is no such dataset.
  const MemoryDataset& operator[](std::string_view name) const;
  /// Writes the HDF5 file that the job would have written. Not collective.
  void save(const std::filesystem::path& path) const;
};

}  // namespace graphbsp
