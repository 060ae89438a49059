#include "src/io/result/result_sink.hpp"

#include <algorithm>
#include <cstring>

#include "graphbsp/comm/exchange.hpp"
#include "src/core/checksum.hpp"
#include "src/io/result/in_memory.hpp"
#include "src/io/result/result_size.hpp"

namespace graphbsp {
namespace {

hdf5::Dataset text_dataset(const std::string& name, std::uint64_t count, std::size_t longest) {
  return {name, hdf5::Type::kText, {count}, std::max<std::size_t>(1, longest)};
}

bool is_ragged(const Names& names, Communicator& comm) {
  return names.size() * names.longest() >
         most_padded_bytes(names.size(), comm.sum(names.run().text().size()));
}

}  // namespace

void lay_out_together(Communicator& comm, const std::filesystem::path& path,
                      std::span<hdf5::Dataset> datasets) {
  if (comm.is_root()) hdf5::lay_out(path, datasets);
  for (hdf5::Dataset& dataset : datasets)
    dataset.offset = comm.max(comm.is_root() ? dataset.offset : 0);
}

ResultSink::ResultSink(Communicator& team, const Names* names, const Destination& destination)
    : team_(team), names_(names), format_(destination.format), memory_(destination.memory) {
  if (memory_ == nullptr) text_.emplace(file_.emplace(comm(), destination));
}

void ResultSink::declare(std::vector<hdf5::Dataset> datasets, const NameList* set_names) {
  if (format_ != ResultFormat::kHdf5) return;
  datasets_ = std::move(datasets);
  first_dictionary_ = datasets_.size();
  set_names_ = set_names;
  if (memory_ != nullptr) return;  // which shares its graph's dictionary
  if (set_names != nullptr) {
    std::size_t longest = 0;
    for (std::size_t i = 0; i < set_names->size(); ++i) {
      longest = std::max(longest, (*set_names)[i].size());
    }
    datasets_.push_back(text_dataset("set_names", set_names->size(), longest));
  }
  if (const Names* names = names_) {
    ragged_names_ = is_ragged(*names, team_);
    if (!ragged_names_) datasets_.push_back(text_dataset("names", names->size(), names->longest()));
    if (names->bipartite()) datasets_.push_back({"side", hdf5::Type::kUint8, {names->size()}});
  }
  checksums_.assign(datasets_.size(), 0);
}

// A layout is the datasets' offsets, the file's size, and the bytes that HDF5 itself wrote.
std::string ResultSink::lay_out() {
  if (memory_ != nullptr) {
    allocate_datasets(*memory_, datasets_);
    if (comm().size() > 1) clear_datasets(*memory_);
    return {};
  }
  if (format_ != ResultFormat::kHdf5) {
    adopt_layout({});
    return {};
  }
  lay_out_together(file().comm(), file().working_path(), datasets_);
  std::string layout;
  if (comm().is_root()) {
    std::vector<std::uint64_t> numbers;
    std::uint64_t header_bytes = file().file().size();
    for (const hdf5::Dataset& dataset : datasets_) {
      numbers.push_back(dataset.offset);
      if (dataset.offset > 0) header_bytes = std::min(header_bytes, dataset.offset);
    }
    numbers.push_back(file().file().size());
    layout.assign(reinterpret_cast<const char*>(numbers.data()), std::span(numbers).size_bytes());
    layout.resize(layout.size() + header_bytes);
    file().file().read(0, std::as_writable_bytes(std::span(layout).last(header_bytes)));
    file().file().forget();  // the system has read ahead, into the other ranks' pages
  }
  return comm().broadcast(layout);
}

std::uint64_t ResultSink::offset_in(const std::string& layout, std::size_t dataset) {
  std::uint64_t offset = 0;
  layout.copy(reinterpret_cast<char*>(&offset), sizeof(offset), dataset * sizeof(offset));
  return offset;
}

std::size_t ResultSink::datasets_in(const std::string& layout) {
  return layout.empty() ? 0 : layout.find(hdf5::kSignature) / sizeof(std::uint64_t) - 1;
}

void ResultSink::adopt_layout(const std::string& layout) {
  const std::size_t count = datasets_.size();
  for (std::size_t i = 0; i < count; ++i) datasets_[i].offset = offset_in(layout, i);
  if (comm().is_root() && !file().streaming()) {
    std::filesystem::resize_file(file().working_path(),
                                 layout.empty() ? text().size() : offset_in(layout, count));
    const std::size_t numbers = std::min(layout.size(), (count + 1) * sizeof(std::uint64_t));
    file().file().write(0, std::as_bytes(std::span(layout).subspan(numbers)));
  }
  comm().barrier();
}

void ResultSink::write_rows(std::size_t dataset, std::uint64_t first_row,
                            std::span<const std::byte> bytes) {
  const std::uint64_t offset = first_row * datasets_[dataset].row_bytes();
  if (memory_ != nullptr) {
    std::ranges::copy(bytes, memory_->datasets[dataset].bytes.data() + offset);
    return;
  }
  checksums_[dataset] += checksum_at(offset, bytes);
  file().write(datasets_[dataset].offset + offset, bytes);
}

void ResultSink::write_texts(std::size_t dataset, std::uint64_t first_row, const NameList& texts) {
  const std::size_t width = datasets_[dataset].text_width;
  const std::size_t slice = kMiB / width + 1;
  Buffer<char> padded;
  for (std::size_t first = 0; first < texts.size(); first += slice) {
    const std::size_t count = std::min(slice, texts.size() - first);
    padded.assign(count * width, '\0');
    for (std::size_t i = 0; i < count; ++i) texts[first + i].copy(&padded[i * width], width);
    write_rows(dataset, first_row + first, std::as_bytes(padded.span()));
  }
}

void ResultSink::write_dictionaries() {
  if (datasets_.empty() || !team_.in_first_team()) return;
  std::size_t dataset = first_dictionary_;
  if (set_names_ != nullptr) {
    if (team_.is_root()) write_texts(dataset, 0, *set_names_);
    ++dataset;
  }
  const Names* names = names_;
  if (names == nullptr) return;
  if (!ragged_names_) write_texts(dataset++, names->first_in_run(), names->run());
  if (!names->bipartite()) return;
  Buffer<std::uint8_t> sides(names->run().size());
  for (std::size_t i = 0; i < sides.size(); ++i) {
    sides[i] = names->side(static_cast<VertexId>(names->first_in_run() + i));
  }
  write_rows(dataset, names->first_in_run(), std::as_bytes(sides.span()));
}

// Rank 0 writes them all, because HDF5 reads the file as it adds to it, and another node's cache
// may be out of date.
std::uint64_t ResultSink::write_ragged_names() {
  Communicator& comm = team_;
  const NameList& run = names_->run();
  const std::vector<std::uint64_t> counts = comm.all_gather(run.size());
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
  for (int sender = 0; sender < comm.size(); ++sender) {
    for (std::size_t first = 0; first < counts[sender]; first += hdf5::kTextsPerCall) {
      const std::size_t end = std::min(first + hdf5::kTextsPerCall, counts[sender]);
      const auto mine = sender == comm.rank() ? run.text(first, end) : std::span<const char>();
      const NameList names(gather<char>(comm, mine).records);
      if (!comm.is_root()) continue;
      Buffer<const char*> texts(names.size());
      for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = names[i].data();
      checksum += checksum_at(bytes, std::as_bytes(names.text()));
      hdf5::add_texts(file().working_path(), "names", names_->size(), rows, texts);
      rows += names.size();
      bytes += names.text().size();
    }
  }
  return checksum;
}

void ResultSink::commit(const std::function<Attributes()>& attributes) {
  if (memory_ != nullptr) {
    if (comm().size() > 1) complete_datasets(*memory_, comm());
    if (set_names_ != nullptr) memory_->set_names.emplace(Buffer<char>(set_names_->text()));
    memory_->attributes = attributes();
    memory_->attributes["format_version"] = kResultFormatVersion;
    return;
  }
  write_dictionaries();
  file().sync();  // before the times are taken
  const std::uint64_t of_ragged_names =
      ragged_names_ && team_.in_first_team() ? write_ragged_names() : 0;
  Attributes all = attributes();
  comm().sum_each(checksums_);
  for (std::size_t i = 0; i < datasets_.size(); ++i) {
    all[checksum_attribute(datasets_[i].name)] = checksums_[i];
  }
  if (ragged_names_) all[checksum_attribute("names")] = of_ragged_names;
  all["format_version"] = kResultFormatVersion;
  file().commit([&] {
    if (format_ == ResultFormat::kHdf5) hdf5::add_attributes(file().working_path(), all);
  });
}

VertexId largest_id(const Graph& graph) {
  struct LargestId {
    VertexId id;
  };
  const auto find = [&] {
    std::int64_t largest = 0;
    for (std::uint32_t slot = 0; slot < graph.local_count(); ++slot) {
      largest = std::max(largest, raw(graph.ids()[slot]));
    }
    return LargestId{static_cast<VertexId>(graph.comm().max(largest))};
  };
  return graph.layouts().get<LargestId>(0, find).id;
}

}  // namespace graphbsp
