// Vertices have the same numbers at every rank count. So each array of a graph is the same sequence
// on a team as on all ranks, and is only cut at other places.
#include "partition/copy_to_teams.hpp"

#include <algorithm>
#include <numeric>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/graph/names.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kSliceBytes = kMiB;

/// Moves one such sequence. All members are collective.
class Copier {
 public:
  /// This rank has `held` elements, and gets `wanted`.
  Copier(Communicator& all, std::uint64_t held, std::uint64_t wanted)
      : all_(all),
        held_(all.all_gather(held)),
        wanted_(all.all_gather(wanted)),
        first_held_(all.size()),
        first_wanted_(all.size()) {
    std::exclusive_scan(held_.begin(), held_.end(), first_held_.begin(), std::uint64_t{0});
    const RangeIndex& teams = all.teams();
    for (std::size_t team = 0; team < teams.size(); ++team) {
      std::exclusive_scan(wanted_.begin() + teams.begin(team), wanted_.begin() + teams.end(team),
                          first_wanted_.begin() + teams.begin(team), std::uint64_t{0});
    }
  }

  /// `read(first, count)` gives some of the held elements, and `store(first, elements)` takes some
  /// of the wanted ones.
  template <class T, class Read, class Store>
  void move(Read&& read, Store&& store) const {
    constexpr std::uint64_t kSlice = kSliceBytes / sizeof(T);
    const int me = all_.rank();
    std::vector<std::uint64_t> next(all_.size());  // by sender: where its next element goes
    for (int rank = 0; rank < all_.size(); ++rank) {
      next[rank] = std::max(first_held_[rank], first_wanted_[me]) - first_wanted_[me];
    }
    const std::uint64_t most_held = std::ranges::max(held_);
    for (std::uint64_t done = 0; done < most_held; done += kSlice) {
      std::vector<Parcel> parcels;
      if (done < held_[me]) {
        const std::span<const T> slice = read(done, std::min(kSlice, held_[me] - done));
        parcels = address(slice, first_held_[me] + done);
      }
      exchange<T>(all_, parcels, [&](int sender, std::span<const T> elements) {
        store(next[sender], elements);
        next[sender] += elements.size();
      });
    }
  }

  template <class T>
  StoredArray<T> copy(const StoredArray<T>& array, Residence residence) const {
    StoredArray<T> result(wanted_[all_.rank()], residence);
    Buffer<T> outgoing;
    Buffer<T> incoming;
    move<T>(
        [&](std::uint64_t first, std::size_t count) { return array.view(first, count, outgoing); },
        [&](std::uint64_t first, std::span<const T> elements) {
          result.fill(first, elements.size(), incoming,
                      [&](std::span<T> place) { std::ranges::copy(elements, place.begin()); });
        });
    return result;
  }

 private:
  template <class T>
  std::vector<Parcel> address(std::span<const T> slice, std::uint64_t first) const {
    std::vector<Parcel> parcels;
    for (int rank = 0; rank < all_.size(); ++rank) {
      const std::uint64_t begin = std::max(first, first_wanted_[rank]);
      const std::uint64_t end = std::min(first + slice.size(), first_wanted_[rank] + wanted_[rank]);
      if (begin >= end) continue;
      parcels.push_back({rank, std::as_bytes(slice.subspan(begin - first, end - begin))});
    }
    return parcels;
  }

  Communicator& all_;
  std::vector<std::uint64_t> held_;  // these four by rank
  std::vector<std::uint64_t> wanted_;
  std::vector<std::uint64_t> first_held_;
  std::vector<std::uint64_t> first_wanted_;
};

struct VertexRecord {
  VertexId id;
  std::uint64_t degree;
};

/// Fills `ids` and `offsets` for `count` vertices, and returns the number of their edges.
std::uint64_t copy_vertices(const Graph& graph, Communicator& all, std::uint32_t count,
                            IdArray& ids, Buffer<std::uint32_t>& offsets) {
  const bool wide = all.any(!graph.ids().high.empty());
  ids = {Buffer<std::uint32_t>(count), Buffer<std::uint32_t>(wide ? count : 0)};
  offsets.assign(std::size_t{count} + 1, 0);
  std::uint64_t edges = 0;
  Buffer<VertexRecord> outgoing;
  const auto read = [&](std::uint64_t first, std::size_t size) {
    outgoing.resize(size);
    for (std::size_t i = 0; i < size; ++i) {
      const auto vertex = static_cast<Vertex>(first + i);
      outgoing[i] = {graph.id(vertex), graph.out_degree(vertex)};
    }
    return outgoing.span();
  };
  const auto store = [&](std::uint64_t slot, std::span<const VertexRecord> vertices) {
    for (const auto [id, degree] : vertices) {
      if (wide) ids.high[slot] = raw(id) >> 32;
      ids.low[slot] = static_cast<std::uint32_t>(raw(id));
      offsets[++slot] = degree;
      edges += degree;
    }
  };
  Copier(all, graph.local_count(), count).move<VertexRecord>(read, store);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return edges;
}

/// A rank of a team takes the runs of some consecutive ranks whole, so that no name is cut.
std::shared_ptr<const Names> copy_names(const Names& names, Communicator& all) {
  Communicator& team = all.team();
  const std::span<const char> held = names.run().text();
  const std::vector<std::uint64_t> bytes = all.all_gather(held.size());
  Buffer<char> text(
      std::reduce(bytes.begin() + share_begin(all.size(), team.rank(), team.size()),
                  bytes.begin() + share_begin(all.size(), team.rank() + 1, team.size())));
  Copier(all, held.size(), text.size())
      .move<char>(
          [&](std::uint64_t first, std::size_t count) { return held.subspan(first, count); },
          [&](std::uint64_t first, std::span<const char> bytes) {
            std::ranges::copy(bytes, text.begin() + first);
          });
  return std::make_shared<Names>(
      team, NameList(std::move(text)),
      names.bipartite() ? std::optional(names.first_of_side_1()) : std::nullopt);
}

}  // namespace

Graph copy_to_teams(const Graph& graph, Communicator& all) {
  Communicator& team = all.team();
  Placement placement(graph.placement().shards(), team.size());
  const RangeIndex& numbers = placement.numbers();
  IdArray ids;
  Adjacency::Arrays arrays;
  const std::uint64_t edges = copy_vertices(
      graph, all, numbers.end(team.rank()) - numbers.begin(team.rank()), ids, arrays.offsets);

  const Adjacency::Arrays& held = graph.out_edges().arrays();
  const Residence residence = all.any(graph.out_edges().residence() == Residence::kDisk)
                                  ? Residence::kDisk
                                  : Residence::kMemory;
  const Copier copier(all, graph.out_edges().edge_count(), edges);
  arrays.neighbors = copier.copy(held.neighbors, residence);
  if (graph.facts().weights == WeightWidth::kNarrow) {
    arrays.narrow_weights = copier.copy(held.narrow_weights, residence);
  } else if (graph.facts().weights == WeightWidth::kWide) {
    arrays.wide_weights = copier.copy(held.wide_weights, residence);
  }
  std::shared_ptr<const Names> names;
  if (graph.names() != nullptr) names = copy_names(*graph.names(), all);
  return {team,
          graph.facts(),
          std::move(placement),
          std::move(ids),
          Adjacency(std::move(arrays)),
          std::move(names)};
}

Footprint copying_footprint(const GraphShare& of_all, const GraphShare& of_team) {
  return Graph::footprint(of_all) + Graph::footprint(of_team) +
         Footprint{.temporary_bytes = 2 * kSliceBytes};
}

}  // namespace graphbsp
