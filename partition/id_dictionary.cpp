// Ids travel as the words of a SparseBitset. A word lies within one block, so it has one owner, and
// its members get consecutive numbers.
#include "partition/id_dictionary.hpp"

#include <utility>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/sort.hpp"

namespace graphbsp {
namespace {

using Word = SparseBitset::Word;

constexpr std::size_t kPrefetchEdges = 16;

SparseBitset ids_in(const EdgeLog& log, int word_bits) {
  std::vector<SparseBitset> seen;
  seen.reserve(thread_count());
  for (int thread = 0; thread < thread_count(); ++thread) seen.emplace_back(word_bits);
  PerThread<EdgeLog::Batch> batches;
  parallel_for(log.batch_count(), [&](std::size_t index) {
    log.read(index, batches.mine());
    const std::span<const Edge> edges = batches.mine().edges;
    SparseBitset& ids = seen[thread_index()];
    for (std::size_t i = 0; i < edges.size(); ++i) {
      if (i + kPrefetchEdges < edges.size()) {
        ids.prefetch(raw(edges[i + kPrefetchEdges].source));
        ids.prefetch(raw(edges[i + kPrefetchEdges].target));
      }
      ids.insert(raw(edges[i].source));
      ids.insert(raw(edges[i].target));
    }
  });
  for (; seen.size() > 1; seen.pop_back()) seen.front().merge(seen.back());
  return std::move(seen.front());
}

/// Numbers the words from `first_number` on, by shard and then by id, and lists their members.
template <class ShardOfKey>
IdArray number_owned(SparseBitset& owned, ShardOfKey shard_of_key, std::uint32_t first_number,
                     std::uint32_t count, bool wide_ids) {
  Buffer<WideKey> order;
  order.reserve(owned.word_count());
  owned.for_each_word([&](const Word& word) {
    order.push_back({word.key, shard_of_key(word.key)});
  });
  sort_keys(order);

  IdArray ids;
  ids.low.reserve(count);
  if (wide_ids) ids.high.reserve(count);
  for (const WideKey& entry : order) {
    Word& word = owned.word(entry.low);
    word.base = first_number + ids.low.size();
    owned.for_each_member(word, [&](std::uint64_t id) {
      ids.low.push_back(static_cast<std::uint32_t>(id));
      if (wide_ids) ids.high.push_back(id >> 32);
    });
  }
  return ids;
}

}  // namespace

IdDictionary number_ids(Communicator& comm, const EdgeLog& log, int block_bits) {
  const int word_bits = std::min(block_bits, SparseBitset::kMaxWordBits);
  const auto shard_of_key = [&](std::uint64_t key) {
    return shard_of(static_cast<VertexId>(key << word_bits), block_bits);
  };
  SparseBitset seen = ids_in(log, word_bits);

  ShardTable shards{block_bits, std::vector<std::uint64_t>(kShards),
                    std::vector<std::uint64_t>(kShards)};
  Buffer<Word> words;
  words.reserve(seen.word_count());
  bool wide_ids = false;
  seen.for_each_word([&](const Word& word) {
    words.push_back(word);
    shards.load[shard_of_key(word.key)] += word.base;
    wide_ids |= word.key << word_bits > UINT32_MAX;
  });
  wide_ids = comm.any(wide_ids);
  comm.sum_each(shards.load);
  const RangeIndex runs = split_shards(shards.load, comm.size());
  const auto owner_of = [&](const Word& word) { return runs.find(shard_of_key(word.key)); };

  SparseBitset owned(word_bits);
  if (comm.size() == 1) {
    std::swap(owned, seen);
    words = {};
  } else {
    Outbox<Word> outbox(comm);
    for (const Word& word : words) outbox.to(owner_of(word)).push_back(word);
    exchange(comm, outbox, [&](int, std::span<const Word> arrived) {
      for (const Word& word : arrived) owned.insert(word);
    });
  }
  owned.for_each_word([&](const Word& word) {
    shards.vertices[shard_of_key(word.key)] += std::popcount(word.members);
  });
  comm.sum_each(shards.vertices);

  Placement placement(std::move(shards), comm.size());
  const std::uint32_t first = placement.numbers().begin(comm.rank());
  const std::uint32_t count = placement.numbers().end(comm.rank()) - first;
  IdArray ids = number_owned(owned, shard_of_key, first, count, wide_ids);
  if (comm.size() == 1) return {std::move(placement), std::move(ids), std::move(owned)};

  const auto complete = [&](const Word& word) { return owned.word(word.key); };
  for (const Word& word : ask_owners<Word>(comm, words, owner_of, complete)) {
    seen.word(word.key) = word;
  }
  return {std::move(placement), std::move(ids), std::move(seen)};
}

}  // namespace graphbsp
