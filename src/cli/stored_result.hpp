// A result file, read only where it is looked at.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "src/io/hdf5.hpp"

namespace graphbsp {

/// A dataset of one dimension, as an array. Only its latest few thousand blocks stay in memory.
template <class T>
class Series {
 public:
  Series(const hdf5::Reader& file, std::string dataset)
      : file_(&file), dataset_(std::move(dataset)), size_(file.describe(dataset_).shape[0]) {}

  std::uint64_t size() const { return size_; }
  T operator[](std::uint64_t i) const {
    if (blocks_.size() > kMaxBlocks) blocks_.clear();
    std::vector<T>& block = blocks_[i / kBlock];
    if (block.empty()) block = file_->read<T>(dataset_, i - i % kBlock, kBlock);
    return block.at(i % kBlock);
  }

  /// The place of `value` among the rising elements from `begin` to before `end`.
  std::optional<std::uint64_t> find(const T& value, std::uint64_t begin, std::uint64_t end) const {
    const std::uint64_t place = lower_bound(value, begin, end);
    return place < end && (*this)[place] == value ? std::optional(place) : std::nullopt;
  }
  std::uint64_t lower_bound(const T& value, std::uint64_t begin, std::uint64_t end) const {
    while (begin < end) {
      const std::uint64_t middle = begin + (end - begin) / 2;
      (*this)[middle] < value ? begin = middle + 1 : end = middle;
    }
    return begin;
  }

 private:
  static constexpr std::uint64_t kBlock = 4096;
  static constexpr std::size_t kMaxBlocks = 2048;

  const hdf5::Reader* file_;
  std::string dataset_;
  std::uint64_t size_;
  mutable std::unordered_map<std::uint64_t, std::vector<T>> blocks_;
};

class StoredResult : public hdf5::Reader {
 public:
  /// Refuses a file that graphbsp did not write, or that needs a later release.
  explicit StoredResult(const std::filesystem::path& path);

  const Attributes& facts() const { return facts_; }
  /// Empty, or 0, where there is no such attribute.
  std::string text(const std::string& attribute) const;
  double number(const std::string& attribute) const;
  template <class T>
  std::vector<T> list(const std::string& attribute) const {
    const auto found = facts_.find(attribute);
    if (found == facts_.end() || !std::holds_alternative<std::vector<T>>(found->second)) return {};
    return std::get<std::vector<T>>(found->second);
  }

  /// The vertex as the user knows it, with its side where there are two.
  std::string label(std::int64_t id) const;
  /// The ids that the user may mean: in a bipartite graph, one on each side.
  std::vector<std::int64_t> ids_of(const std::string& typed) const;

 private:
  Attributes facts_;
  std::optional<Series<std::string>> names_;
  std::optional<std::uint64_t> first_of_side_1_;
};

}  // namespace graphbsp
