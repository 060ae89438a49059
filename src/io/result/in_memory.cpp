#include "src/io/result/in_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "graphbsp/core/session.hpp"
#include "src/io/result/result_sink.hpp"

namespace graphbsp {
namespace {

/// By MemoryDataset::Type.
constexpr std::array kStoredTypes{hdf5::Type::kInt64, hdf5::Type::kFloat32, hdf5::Type::kFloat64};

std::size_t whole_words(std::size_t bytes) { return (bytes + 7) / 8; }

}  // namespace

void allocate_datasets(MemoryResult& result, std::span<const hdf5::Dataset> datasets) {
  double total = 0;
  for (const hdf5::Dataset& dataset : datasets)
    total += 1.0 * dataset.shape[0] * dataset.row_bytes();
  if (const double machine = 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
      total > machine) {
    throw bad_input(
        "the result takes {}, and this machine has {}: give --output to write it to a file",
        format_bytes(std::min(total, 0x1p63)), format_bytes(machine));
  }
  Session unlimited({.threads = 1, .scratch = {}});
  const Session::Scope scope(unlimited);
  for (const hdf5::Dataset& dataset : datasets) {
    const auto type = std::ranges::find(kStoredTypes, dataset.type) - kStoredTypes.begin();
    const auto room = std::make_shared<Buffer<std::byte>>(8 * whole_words(dataset.bytes()));
    result.datasets.push_back({dataset.name, static_cast<MemoryDataset::Type>(type), dataset.shape,
                               room->span().first(dataset.bytes()), room});
  }
}

void clear_datasets(MemoryResult& result) {
  for (MemoryDataset& dataset : result.datasets) {
    std::fill_n(dataset.bytes.data(), 8 * whole_words(dataset.bytes.size()), std::byte{0});
  }
}

// A byte is zero on all ranks but the one that wrote it, so a sum of words puts them together.
void complete_datasets(MemoryResult& result, Communicator& comm) {
  constexpr std::size_t kWordsPerCall = kMiB;
  for (MemoryDataset& dataset : result.datasets) {
    const std::span words(reinterpret_cast<std::uint64_t*>(dataset.bytes.data()),
                          whole_words(dataset.bytes.size()));
    for (std::size_t first = 0; first < words.size(); first += kWordsPerCall) {
      comm.sum_each(words.subspan(first, std::min(kWordsPerCall, words.size() - first)));
    }
  }
}

const MemoryDataset& MemoryResult::operator[](std::string_view name) const {
  const auto found = std::ranges::find(datasets, name, &MemoryDataset::name);
  if (found == datasets.end()) throw bad_input("the result has no dataset {}", name);
  return *found;
}

void MemoryResult::save(const std::filesystem::path& path) const {
  if (format_for(path) != ResultFormat::kHdf5) {
    throw bad_input("a result is saved as HDF5: give it a name that ends in .h5, not {}",
                    path.string());
  }
  Communicator alone;
  alone.together([&] {
    std::optional<Names> names;
    if (dictionary) {
      names.emplace(alone, NameList(Buffer<char>(dictionary->names.text())),
                    dictionary->first_of_side_1);
    }
    std::vector<hdf5::Dataset> stored;
    stored.reserve(datasets.size());
    for (const MemoryDataset& dataset : datasets) {
      stored.push_back({dataset.name, kStoredTypes[raw(dataset.type)], dataset.shape});
    }
    ResultSink sink(alone, names ? &*names : nullptr, {path});
    sink.declare(stored, set_names ? &*set_names : nullptr);
    sink.lay_out();
    for (std::size_t i = 0; i < datasets.size(); ++i) sink.write_rows(i, 0, datasets[i].bytes);
    sink.commit([&] { return attributes; });
  });
}

}  // namespace graphbsp
