// A sample sort: splitters drawn from all ranks send each name to the rank whose run it lies in.
// That rank sorts what it gets, drops the repeats and answers with the ids.
#include "src/io/names/order_names.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <tuple>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/sort.hpp"

namespace graphbsp {
namespace {

constexpr std::uint64_t kSamplesPerRank = 128;
/// A sort key has this many bytes of a name in its high bits, and the name's index in the low 32.
constexpr std::size_t kKeyBytes = 12;
constexpr std::size_t kPrefetchKeys = 16;
/// The vector sort makes a system call for its seed, which a few keys do not repay.
constexpr std::size_t kFewKeys = 64;

std::uint32_t index_in(const WideKey& key) { return static_cast<std::uint32_t>(key.low); }

WideKey key_for(std::string_view name, std::size_t depth, std::uint32_t index) {
  std::array<std::uint64_t, 2> words{};
  name.substr(std::min(depth, name.size())).copy(reinterpret_cast<char*>(words.data()), kKeyBytes);
  return {std::byteswap(words[1]) | index, std::byteswap(words[0])};
}

/// Sorts keys whose names agree up to `depth`, and marks each name that repeats the one before.
void sort_from(const NameList& names, std::span<WideKey> keys, std::size_t depth, bool* repeats) {
  for (WideKey& key : keys) key = key_for(names[index_in(key)], depth, index_in(key));
  if (keys.size() > kFewKeys) {
    sort_keys(keys);
  } else {
    std::sort(keys.begin(), keys.end(), [](const WideKey& a, const WideKey& b) {
      return std::tie(a.high, a.low) < std::tie(b.high, b.low);
    });
  }
  for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
    const WideKey key = keys[first];
    if (first + kPrefetchKeys < keys.size()) {
      __builtin_prefetch(names[index_in(keys[first + kPrefetchKeys])].data());
    }
    end = first + 1;
    while (end < keys.size() && keys[end].high == key.high &&
           keys[end].low >> 32 == key.low >> 32) {
      ++end;
    }
    if (end - first == 1) continue;
    const bool name_ends_here = (key.low >> 32 & 0xFF) == 0;
    if (name_ends_here) {
      for (std::size_t i = first; ++i < end;) repeats[i] = true;
    } else {
      sort_from(names, keys.subspan(first, end - first), depth + kKeyBytes, repeats + first);
    }
  }
}

std::vector<std::string> choose_splitters(Communicator& comm, const NameTable& table) {
  const std::uint64_t stride = comm.sum(table.number_limit()) / (kSamplesPerRank * comm.size()) + 1;
  NameList drawn;
  std::uint64_t seen = 0;
  for (std::size_t part = 0; part < NameTable::kParts && comm.size() > 1; ++part) {
    table.for_each(part, [&](std::size_t, std::string_view name) {
      if (seen++ % stride == 0) drawn.push_back(name);
    });
  }
  const NameList all(gather(comm, drawn.text()).records);
  std::vector<std::string_view> sorted(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) sorted[i] = all[i];
  std::sort(sorted.begin(), sorted.end());
  NameList chosen;
  for (int rank = 1; rank < comm.size() && !sorted.empty(); ++rank) {
    chosen.push_back(sorted[share_begin(sorted.size(), rank, comm.size())]);
  }
  chosen = NameList(all_gather(comm, chosen.text()).records);
  std::vector<std::string> splitters(chosen.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) splitters[i] = chosen[i];
  return splitters;
}

struct SortedNames {
  NameList names;
  Buffer<std::uint32_t> place_of;  // for each name that arrived
  std::uint64_t on_side_0 = 0;
};

SortedNames sort_run(const NameList& arrived, bool bipartite) {
  if (arrived.size() > UINT32_MAX) throw failure("a rank has over 2^32 names to sort: add ranks");
  Buffer<WideKey> keys(arrived.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = {i, 0};
  Buffer<bool> repeats(keys.size(), false);
  sort_from(arrived, keys, 0, repeats.data());

  SortedNames run{{}, Buffer<std::uint32_t>(keys.size())};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i + kPrefetchKeys < keys.size())
      __builtin_prefetch(arrived[index_in(keys[i + kPrefetchKeys])].data());
    if (!repeats[i]) {
      const std::string_view name = arrived[index_in(keys[i])];
      run.names.push_back(name.substr(bipartite ? 1 : 0));
      run.on_side_0 += name[0] == side_prefix(0);
    }
    run.place_of[index_in(keys[i])] = run.names.size() - 1;
  }
  return run;
}

}  // namespace

OrderedNames order_names(Communicator& comm, std::unique_ptr<NameTable> table, bool bipartite) {
  table->close();
  const std::vector<std::string> splitters = choose_splitters(comm, *table);
  const std::size_t number_limit = table->number_limit();
  std::vector<Buffer<std::uint64_t>> numbers_sent(comm.size());
  Inbox<char> inbox;
  {
    Outbox<char> outbox(comm);
    const std::span<Buffer<char>> lists = outbox.lists();
    for (std::size_t part = 0; part < NameTable::kParts; ++part) {
      table->for_each(part, [&](std::size_t number, std::string_view name) {
        const auto rank =
            std::upper_bound(splitters.begin(), splitters.end(), name) - splitters.begin();
        lists[rank].append({name.data(), name.size() + 1});
        numbers_sent[rank].push_back(number);
      });
    }
    table.reset();
    inbox = exchange_all(comm, outbox);
  }
  std::vector<std::size_t> count_from(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    count_from[rank] = std::count(inbox.from(rank).begin(), inbox.from(rank).end(), '\0');
  }
  SortedNames run = sort_run(NameList(std::move(inbox.records)), bipartite);

  std::optional<VertexId> first_of_side_1;
  if (bipartite) first_of_side_1 = static_cast<VertexId>(comm.sum(run.on_side_0));
  OrderedNames ordered{std::make_shared<Names>(comm, std::move(run.names), first_of_side_1),
                       Buffer<VertexId>(number_limit)};
  const std::uint64_t first_id = ordered.names->first_in_run();
  for (std::uint32_t& place : run.place_of) place += first_id;
  std::vector<Parcel> replies;
  std::size_t first = 0;
  for (int rank = 0; rank < comm.size(); first += count_from[rank++]) {
    replies.push_back({rank, std::as_bytes(run.place_of.span().subspan(first, count_from[rank]))});
  }
  std::vector<std::size_t> answered(comm.size());
  exchange<std::uint32_t>(comm, replies, [&](int rank, std::span<const std::uint32_t> ids) {
    for (const std::uint32_t id : ids)
      ordered.ids[numbers_sent[rank][answered[rank]++]] = VertexId{id};
  });
  return ordered;
}

}  // namespace graphbsp
