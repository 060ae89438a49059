#include <numeric>

#include "graphbsp/core/error.hpp"
#include "src/io/prepared/layout.hpp"

namespace graphbsp::prepared {
namespace {

std::uint64_t checksum_of_array(const File& file, const hdf5::Dataset& dataset,
                                std::span<const std::uint64_t> bounds) {
  if (dataset.bytes() == 0) return 0;
  return checksum_windows(bounds,
                          [&](std::uint64_t first, std::size_t count, Buffer<std::byte>& spare) {
                            spare.resize(count * dataset.row_bytes());
                            file.read(dataset.offset + first * dataset.row_bytes(), spare);
                            return spare.span();
                          });
}

std::uint64_t checksum_of_names(const File& file, const hdf5::Dataset& dataset) {
  std::uint64_t sum = 0;
  std::uint64_t id = 0;
  Buffer<std::byte> name;
  file.read_slices(dataset.offset, dataset.offset + dataset.bytes(),
                   [&](std::uint64_t /*offset*/, std::span<const std::byte> slice) {
                     for (const std::byte byte : slice) {
                       name.push_back(byte);
                       if (byte != std::byte{0}) continue;
                       sum += checksum(name.span(), id++);
                       name.clear();
                     }
                   });
  return sum;
}

}  // namespace

void verify(const std::string& path) {
  const Header header = read_header(path);
  const File file(path, File::Mode::kRead);
  const auto require = [&](Section section, std::uint64_t found) {
    if (found != header.checksums[section]) throw damaged(path, header.datasets[section].name);
  };
  std::vector<std::uint64_t> first_vertex(header.shards.vertices.size() + 1);
  std::inclusive_scan(header.shards.vertices.begin(), header.shards.vertices.end(),
                      first_vertex.begin() + 1);
  for (const Section section : {kVertex, kDegree}) {
    require(section, checksum_of_array(file, header.datasets[section], first_vertex));
  }
  for (const Section section : {kTarget, kWeight}) {
    require(section, checksum_of_array(file, header.datasets[section], header.first_edge));
  }
  require(kNameText, checksum_of_names(file, header.datasets[kNameText]));
  if (!header.has_in_edges()) return;
  require(kInDegree, checksum_of_array(file, header.datasets[kInDegree], first_vertex));
  const std::vector<std::uint64_t> first_edge = read_first_in_edges(file, header, header.shards);
  for (const Section section : {kInSource, kInWeight}) {
    require(section, checksum_of_array(file, header.datasets[section], first_edge));
  }
}

}  // namespace graphbsp::prepared
