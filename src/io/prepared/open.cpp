#include "src/io/prepared/open.hpp"

#include <algorithm>
#include <numeric>

#include "graphbsp/core/clock.hpp"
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
  Reader(Communicator& comm, const Header& header, std::shared_ptr<const File> file,
         const Placement& placement)
      : comm_(comm),
        header_(header),
        file_(std::move(file)),
        shards_(placement.runs()),
        vertex_bounds_(vertex_bounds(placement, comm.rank())) {}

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

  void degrees(Section section, std::uint32_t* by_slot) const {
    read_all(section, vertex_bounds_, by_slot);
  }

  /// `first_edge` is by shard, with the total last.
  Adjacency edges(const EdgeSections& sections, std::span<const std::uint64_t> first_edge,
                  WeightWidth weights, bool merge_repeats, Residence residence) const {
    const auto bounds = first_edge.subspan(shards_.begin(comm_.rank()), vertex_bounds_.size());
    Adjacency::Arrays arrays;
    arrays.offsets.resize(vertex_count() + 1);
    degrees(sections.degree, arrays.offsets.data() + 1);
    std::partial_sum(arrays.offsets.begin(), arrays.offsets.end(), arrays.offsets.begin());
    arrays.neighbors = by_edge<std::uint32_t>(sections.neighbor, bounds,
                                              merge_repeats ? Residence::kDisk : residence);
    if (weights == WeightWidth::kNarrow)
      arrays.narrow_weights = by_edge<float>(sections.weight, bounds, residence);
    if (weights == WeightWidth::kWide)
      arrays.wide_weights = by_edge<double>(sections.weight, bounds, residence);
    Adjacency rows(std::move(arrays));
    return merge_repeats ? copy_targets(rows, /*keep_repeats=*/false, residence) : std::move(rows);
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

  template <class T>
  StoredArray<T> by_edge(Section section, std::span<const std::uint64_t> bounds,
                         Residence residence) const {
    const std::uint64_t count = bounds.back() - bounds.front();
    Buffer<T> values(residence == Residence::kMemory ? count : 0);
    read_all(section, bounds, values.data());
    if (residence == Residence::kMemory) return StoredArray<T>(std::move(values));
    return {file_, header_.datasets[section].offset + bounds[0] * sizeof(T), count};
  }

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
  const RangeIndex& shards_;  // by rank
  std::vector<std::uint64_t> vertex_bounds_;
};

class InEdgesInFile : public StoredInEdges {
 public:
  InEdgesInFile(Header header, std::shared_ptr<const File> file, bool merge_repeats)
      : header_(std::move(header)), file_(std::move(file)), merge_repeats_(merge_repeats) {
    // The graph has what is needed of these.
    header_.shards = ShardTable();
    header_.first_edge = std::vector<std::uint64_t>();
  }

  Adjacency read(const Graph& graph, bool with_weights, Residence residence) const override {
    const PhaseScope phase(Phase::kLoad);
    return Reader(graph.comm(), header_, file_, graph.placement())
        .edges(kInSections, read_first_in_edges(*file_, header_, graph.placement().shards()),
               with_weights ? graph.facts().weights : WeightWidth::kNone, merge_repeats_,
               residence);
  }

  std::optional<Buffer<std::uint32_t>> degrees(const Graph& graph) const override {
    if (merge_repeats_) return std::nullopt;
    const PhaseScope phase(Phase::kLoad);
    Buffer<std::uint32_t> degrees(graph.local_count());
    Reader(graph.comm(), header_, file_, graph.placement()).degrees(kInDegree, degrees.data());
    return degrees;
  }

 private:
  Header header_;
  std::shared_ptr<const File> file_;  // stays open, in case its name goes to another file
  bool merge_repeats_;
};

}  // namespace

Graph PreparedGraph::open(Communicator& comm, Residence residence) const {
  Placement placement(header_.shards, comm.size());
  const auto file = std::make_shared<const File>(header_.file, File::Mode::kRead);
  const Reader reader(comm, header_, file, placement);
  Adjacency edges =
      reader.edges(kOutSections, header_.first_edge, facts_.weights, merge_repeats_, residence);
  IdArray ids = reader.ids();
  std::shared_ptr<const Names> names = reader.names();
  std::shared_ptr<const StoredInEdges> in_edges;
  if (facts_.in_edges_stored)
    in_edges = std::make_shared<InEdgesInFile>(header_, file, merge_repeats_);
  return {comm,
          facts_,
          std::move(placement),
          std::move(ids),
          std::move(edges),
          std::move(names),
          std::move(in_edges)};
}

}  // namespace graphbsp
