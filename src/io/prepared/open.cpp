#include "src/io/prepared/open.hpp"

#include <algorithm>
#include <numeric>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"
#include "src/io/repeats.hpp"
#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

using namespace prepared;

/// Reads one rank's part of the long arrays.
class Reader {
 public:
  Reader(Communicator& comm, const Header& header, const Placement& placement)
      : comm_(comm),
        header_(header),
        file_(std::make_shared<File>(header.file, File::Mode::kRead)),
        vertex_bounds_(vertex_bounds(placement, comm.rank())),
        edge_bounds_(header.first_edge.begin() + placement.runs().begin(comm.rank()),
                     header.first_edge.begin() + placement.runs().end(comm.rank()) + 1) {}

  IdArray ids() const {
    const bool wide = header_.facts.wide_ids != 0;
    IdArray ids{Buffer<std::uint32_t>(vertex_count()),
                Buffer<std::uint32_t>(wide ? vertex_count() : 0)};
    verify(kVertex, checksum_windows(vertex_bounds_, [&](std::uint64_t first, std::size_t count,
                                                         Buffer<std::byte>& spare) {
             const std::span<const std::byte> bytes =
                 read<std::uint64_t>(kVertex, first, count, nullptr, spare);
             std::size_t slot = first - vertex_bounds_[0];
             for (const std::uint64_t id : records_in<std::uint64_t>(bytes)) {
               if (wide) ids.high[slot] = id >> 32;
               ids.low[slot++] = static_cast<std::uint32_t>(id);
             }
             return bytes;
           }));
    return ids;
  }

  Buffer<std::uint32_t> offsets() const {
    Buffer<std::uint32_t> offsets(vertex_count() + 1);
    offsets[0] = 0;
    read_all(kDegree, vertex_bounds_, offsets.data() + 1);
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return offsets;
  }

  template <class T>
  StoredArray<T> by_edge(Section section, Residence residence) const {
    const std::uint64_t count = edge_bounds_.back() - edge_bounds_.front();
    Buffer<T> values(residence == Residence::kMemory ? count : 0);
    read_all(section, edge_bounds_, values.data());
    if (residence == Residence::kMemory) return StoredArray<T>(std::move(values));
    return {file_, header_.datasets[section].offset + edge_bounds_[0] * sizeof(T), count};
  }

  std::shared_ptr<const Names> names() const {
    if (header_.facts.names == 0) return nullptr;
    const std::uint64_t first = name_start(comm_.rank());
    Buffer<char> text(name_start(comm_.rank() + 1) - first);
    file_->read(header_.datasets[kNameText].offset + first, std::as_writable_bytes(text.span()));
    std::optional<VertexId> first_of_side_1;
    if (header_.facts.bipartite != 0)
      first_of_side_1 = static_cast<VertexId>(header_.facts.first_of_side_1);
    auto names = std::make_shared<Names>(comm_, NameList(std::move(text)), first_of_side_1);
    verify(kNameText, checksum(*names));
    return names;
  }

 private:
  std::size_t vertex_count() const { return vertex_bounds_.back() - vertex_bounds_.front(); }

  void verify(Section section, std::uint64_t my_part) const {
    if (comm_.sum(my_part) != header_.checksums[section]) {
      throw damaged(header_.file, header_.datasets[section].name);
    }
  }

  /// Into `place`, or without one into `spare`.
  template <class T>
  std::span<const std::byte> read(Section section, std::uint64_t first, std::size_t count, T* place,
                                  Buffer<std::byte>& spare) const {
    if (place == nullptr) spare.resize(count * sizeof(T));
    const std::span<std::byte> into =
        place == nullptr ? spare.span() : std::as_writable_bytes(std::span(place, count));
    file_->read(header_.datasets[section].offset + first * sizeof(T), into);
    return into;
  }

  /// Without `values`, it only verifies them.
  template <class T>
  void read_all(Section section, std::span<const std::uint64_t> bounds, T* values) const {
    verify(section, checksum_windows(bounds, [&](std::uint64_t first, std::size_t count,
                                                 Buffer<std::byte>& spare) {
             return read(section, first, count,
                         values == nullptr ? values : values + (first - bounds[0]), spare);
           }));
  }

  /// A rank's run begins with the first name after its even share of the bytes does.
  std::uint64_t name_start(int rank) const {
    const hdf5::Dataset& dataset = header_.datasets[kNameText];
    const std::uint64_t share = share_begin(dataset.bytes(), rank, comm_.size());
    if (share == 0 || share == dataset.bytes()) return share;
    // Composing a name can triple its length.
    std::string ahead(std::min<std::uint64_t>(3 * kMaxNameBytes + 1, dataset.bytes() - share),
                      '\0');
    file_->read(dataset.offset + share, std::as_writable_bytes(std::span(ahead)));
    const std::size_t end = ahead.find('\0');
    if (end == std::string::npos) throw damaged(header_.file, dataset.name);
    return share + end + 1;
  }

  Communicator& comm_;
  const Header& header_;
  std::shared_ptr<const File> file_;
  std::vector<std::uint64_t> vertex_bounds_;
  std::vector<std::uint64_t> edge_bounds_;
};

}  // namespace

Graph PreparedGraph::open(Communicator& comm, Residence residence) const {
  Placement placement(header_.shards, comm.size());
  const Reader reader(comm, header_, placement);

  Adjacency::Arrays arrays;
  arrays.offsets = reader.offsets();
  arrays.neighbors =
      reader.by_edge<std::uint32_t>(kTarget, merge_repeats_ ? Residence::kDisk : residence);
  if (facts_.weights == WeightWidth::kNarrow)
    arrays.narrow_weights = reader.by_edge<float>(kWeight, residence);
  if (facts_.weights == WeightWidth::kWide)
    arrays.wide_weights = reader.by_edge<double>(kWeight, residence);
  Adjacency edges(std::move(arrays));
  if (merge_repeats_) edges = copy_targets(edges, /*keep_repeats=*/false, residence);
  IdArray ids = reader.ids();
  std::shared_ptr<const Names> names = reader.names();
  return {comm, facts_, std::move(placement), std::move(ids), std::move(edges), std::move(names)};
}

}  // namespace graphbsp
