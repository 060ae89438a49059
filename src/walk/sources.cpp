#include "graphbsp/walk/sources.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/sort.hpp"

namespace graphbsp {
namespace {

/// The numbers of ids that every rank knows, on every rank.
Buffer<VertexNumber> numbers_everywhere(const Graph& graph, std::span<const VertexId> ids) {
  struct Found {
    std::uint64_t place;
    VertexNumber number;
  };
  Buffer<Found> mine;
  for (std::size_t place = 0; place < ids.size(); ++place) {
    if (const auto slot = graph.find(ids[place])) mine.push_back({place, graph.number(*slot)});
  }
  Buffer<VertexNumber> numbers(ids.size());
  const Inbox<Found> all = all_gather<Found>(graph.comm(), mine);
  for (const Found& found : all.records) numbers[found.place] = found.number;
  return numbers;
}

/// This rank's first `most` vertices with ids from `least` to `greatest`, by id. The ids of a block
/// are in order already, so only the blocks are sorted.
Buffer<Vertex> slots_by_id(const Graph& graph, VertexId least, VertexId greatest,
                           std::uint64_t most) {
  const int block_bits = graph.placement().shards().block_bits;
  Buffer<WideKey> blocks;  // the first id; the first slot and the count
  std::uint64_t selected = 0;
  for (std::uint32_t slot = 0; slot < graph.local_count(); ++slot) {
    const VertexId id = graph.id(Vertex{slot});
    if (id < least || id > greatest) continue;
    const auto key = static_cast<std::uint64_t>(raw(id));
    if (blocks.empty() || blocks.back().high >> block_bits != key >> block_bits) {
      if (blocks.size() / 2 > most) {
        sort_keys(blocks);
        blocks.resize(most);
      }
      blocks.push_back({std::uint64_t{slot} << 32, key});
    }
    ++blocks.back().low;
    ++selected;
  }
  sort_keys(blocks);
  Buffer<Vertex> slots;
  slots.reserve(std::min(selected, most));
  for (const WideKey& block : blocks) {
    for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(block.low) && slots.size() < most;
         ++i) {
      slots.push_back(static_cast<Vertex>((block.low >> 32) + i));
    }
  }
  return slots;
}

}  // namespace

Buffer<VertexNumber> numbers_of(const Graph& graph, std::span<const VertexId> ids) {
  return ask_owners(
      graph.comm(), ids, [&](VertexId id) { return graph.placement().owner(id); },
      [&](VertexId id) { return graph.number(graph.find(id).value()); });
}

Buffer<VertexId> ids_of(const Graph& graph, std::span<const VertexNumber> numbers) {
  return ask_owners(
      graph.comm(), numbers, [&](VertexNumber number) { return graph.placement().owner(number); },
      [&](VertexNumber number) { return graph.id(graph.local(number)); });
}

Sources::Sources(Run& run, const SourceFlags& options) : graph_(run.graph()) {
  if (options.side != 0 && (graph_.names() == nullptr || !graph_.names()->bipartite())) {
    throw bad_input("--source-side applies only to a bipartite graph");
  }
  const ListOptions list_options = options.list_options(run, options.side);
  if (!options.seed_sets.empty()) {
    sets_ = read_seed_sets(graph_, options.seed_sets, list_options);
    size_ = sets_->names.size();
    const bool weighted = std::any_of(sets_->weights.begin(), sets_->weights.end(),
                                      [](Weight weight) { return weight != 1; });
    run.note(fmt::format("seed sets: {}, with {} members, {}", size_, sets_->vertices.size(),
                         weighted ? "weighted" : "not weighted"));
  } else if (!options.typed.empty()) {
    listed_ = find_vertices(graph_, options.typed, "--source", list_options);
    size_ = listed_.size();
  } else if (!options.list.empty() && options.list != "all") {
    listed_ = read_vertex_list(graph_, options.list, list_options);
    size_ = listed_.size();
  } else {
    select_range(run, options);
  }
}

void Sources::select_range(Run& run, const SourceFlags& options) {
  const Names* names = graph_.names();
  VertexId least{0};
  VertexId greatest{INT64_MAX};
  if (names != nullptr && options.side == 1) least = names->first_of_side_1();
  if (names != nullptr && options.side == 0) greatest = VertexId{raw(names->first_of_side_1()) - 1};
  if (!options.first.empty() && names != nullptr) {
    least = find_vertices(graph_, {&options.first, 1}, "--first-source", options.side)[0];
  } else if (!options.first.empty()) {
    Option option;
    option.name = "--first-source";
    least = static_cast<VertexId>(option.whole_number(options.first, INT64_MAX));
  }
  const std::uint64_t wanted = options.count.value_or(UINT64_MAX);
  own_by_id_ = slots_by_id(graph_, least, greatest, wanted);
  size_ = std::min(wanted, graph_.comm().sum(own_by_id_.size()));
  if (size_ == 0) throw bad_input("the graph has no vertex from {} upwards", raw(least));
  if (options.count && size_ < wanted) {
    run.note(fmt::format("only {} of the {} sources asked for exist", size_, wanted));
  }
  const VertexId mine = own_by_id_.empty() ? VertexId{0} : graph_.id(own_by_id_.back());
  largest_id_ = static_cast<VertexId>(graph_.comm().max(raw(mine)));
}

// Finds the id at that position by a 64-way search over the range of ids, with one all-reduce a
// round.
std::size_t Sources::own_before(std::uint64_t position) {
  if (graph_.comm().size() == 1) return position;
  if (position == last_found_.first) return last_found_.second;
  const auto own_below = [&](std::uint64_t id) -> std::size_t {
    const auto is_below = [&](Vertex v) { return static_cast<std::uint64_t>(graph_.id(v)) < id; };
    return std::partition_point(own_by_id_.begin(), own_by_id_.end(), is_below) -
           own_by_id_.begin();
  };
  constexpr std::size_t kTries = 64;
  std::uint64_t low = 0;  // at most `position` ids lie below it, and more than that below `high`
  std::uint64_t high = static_cast<std::uint64_t>(raw(largest_id_)) + 2;
  for (bool exact = false; !exact;) {
    const auto tried = [=](std::size_t i) { return low + share_begin(high - low, i, kTries); };
    std::array<std::uint64_t, kTries> below{};
    for (std::size_t i = 0; i < kTries; ++i) below[i] = own_below(tried(i));
    graph_.comm().sum_each(below);
    const std::size_t next = std::upper_bound(below.begin(), below.end(), position) - below.begin();
    exact = below[next - 1] == position;
    low = tried(next - 1);
    high = tried(next);
  }
  last_found_ = {position, own_below(low)};
  return last_found_.second;
}

void Sources::append(std::uint64_t first, std::uint64_t count, SourceWindow& window) {
  Buffer<std::uint64_t> places(count);
  std::iota(places.begin(), places.end(), first);
  append(places, window);
}

void Sources::append(std::span<const std::uint64_t> places, SourceWindow& window) {
  if (sets_) return append_sets(places, window);
  if (listed_.empty()) return append_from_range(places, window);
  for (const std::uint64_t place : places) window.labels.push_back(listed_[place]);
  const std::span<const VertexId> ids = window.labels.span().last(places.size());
  for (const VertexNumber number : numbers_everywhere(graph_, ids)) window.starts.add(number);
}

void Sources::append_sets(std::span<const std::uint64_t> places, SourceWindow& window) const {
  const Buffer<std::uint64_t>& first = sets_->first_member;
  Buffer<VertexId> members;
  for (const std::uint64_t set : places) {
    members.append(sets_->vertices.span().subspan(first[set], first[set + 1] - first[set]));
  }
  const Buffer<VertexNumber> numbers = numbers_everywhere(graph_, members);
  const VertexNumber* number = numbers.begin();
  Buffer<Seed> seeds;
  for (const std::uint64_t set : places) {
    seeds.clear();
    for (std::uint64_t i = first[set]; i < first[set + 1]; ++i) {
      seeds.push_back({*number++, sets_->weights[i]});
    }
    window.labels.push_back(static_cast<VertexId>(set));
    window.starts.add(seeds);
  }
}

// No rank knows the places of its own vertices. Each rank takes an even span of the ids, and sorts
// the vertices that lie in it.
Buffer<WideKey> Sources::share_of_range(std::uint64_t first, std::uint64_t count) {
  Communicator& comm = graph_.comm();
  const std::size_t begin = own_before(first);
  Buffer<WideKey> mine(own_before(first + count) - begin);
  for (std::size_t i = 0; i < mine.size(); ++i) {
    const Vertex slot = own_by_id_[begin + i];
    mine[i] = {raw(graph_.number(slot)), static_cast<std::uint64_t>(graph_.id(slot))};
  }
  if (comm.size() == 1) return mine;

  const std::uint64_t least = comm.min(mine.empty() ? UINT64_MAX : mine[0].high);
  const std::uint64_t span = comm.max(mine.empty() ? 0 : mine.back().high) + 1 - least;
  std::vector<Parcel> parcels;
  const WideKey* from = mine.begin();
  for (int rank = 0; rank < comm.size(); ++rank) {
    const WideKey* const to = std::ranges::lower_bound(
        std::as_const(mine), least + share_begin(span, rank + 1, comm.size()), {}, &WideKey::high);
    parcels.push_back({rank, std::as_bytes(std::span(std::exchange(from, to), to))});
  }
  Inbox<WideKey> inbox;
  exchange_into(comm, parcels, inbox);
  sort_keys(inbox.records);
  return std::move(inbox.records);
}

Sources::Share Sources::share(std::uint64_t first, std::uint64_t count) {
  Communicator& comm = graph_.comm();
  Share share;
  if (listed_.empty()) {
    for (const WideKey& key : share_of_range(first, count)) {
      share.vertices.push_back(static_cast<VertexNumber>(key.low));
    }
    std::uint64_t end = 0;
    share.skipped = comm.allot(share.vertices.size(), end);
  } else {
    share.skipped = share_begin(count, comm.rank(), comm.size());
    const std::uint64_t mine = share_begin(count, comm.rank() + 1, comm.size()) - share.skipped;
    share.vertices = numbers_of(graph_, listed_.span().subspan(first + share.skipped, mine));
  }
  return share;
}

// All sources in a stretch of places are gathered, and the wanted ones are picked from them.
void Sources::append_from_range(std::span<const std::uint64_t> places, SourceWindow& window) {
  constexpr std::uint64_t kLeastStretch = 1 << 16;
  const std::uint64_t stretch = std::max<std::uint64_t>(kLeastStretch, places.size());
  while (!places.empty()) {
    const std::uint64_t first = places.front();
    const auto wanted =
        places.first(std::ranges::lower_bound(places, first + stretch) - places.begin());
    places = places.subspan(wanted.size());
    const Buffer<WideKey> all =
        all_gather<WideKey>(graph_.comm(), share_of_range(first, wanted.back() + 1 - first))
            .records;
    for (const std::uint64_t place : wanted) {
      window.labels.push_back(static_cast<VertexId>(all[place - first].high));
      window.starts.add(static_cast<VertexNumber>(all[place - first].low));
    }
  }
}

}  // namespace graphbsp
