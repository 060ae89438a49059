// Ids travel as the words of a SparseBitset. A word lies within one block, so it has one owner, and
// its members get consecutive numbers.
#include "partition/id_dictionary.hpp"

#include <mutex>
#include <utility>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/sort.hpp"

namespace graphbsp {
namespace {

using Word = SparseBitset::Word;

constexpr std::size_t kLookAheadEdges = 16;

/// Until ids are numbered, `Word::base` counts edges: the out-edges of the word's ids in its high
/// half, and their in-edges in its low half.
constexpr std::uint64_t kAsSource = std::uint64_t{1} << 32;
/// A thread may always keep this many words to itself.
constexpr std::uint64_t kFewWords = 1 << 14;
constexpr std::uint64_t kRoundWords = 1 << 15;

/// Each thread fills a set of its own, and these may all come to hold most ids. So where memory
/// runs short, a thread empties its set into the common one.
SparseBitset ids_in(const EdgeLog& log, int word_bits) {
  std::vector<SparseBitset> own;
  own.reserve(thread_count());
  for (int thread = 0; thread < thread_count(); ++thread) own.emplace_back(word_bits);
  SparseBitset common(word_bits);
  std::atomic<std::uint64_t> common_words = 0;
  std::mutex common_mutex;
  const auto hand_in = [&](SparseBitset& ids) {
    const std::lock_guard lock(common_mutex);
    if (common.word_count() < ids.word_count()) std::swap(common, ids);
    common.merge(ids);
    ids = SparseBitset(word_bits);
    common_words = common.word_count();
  };
  const auto crowds_memory = [&](const SparseBitset& ids) {
    constexpr std::uint64_t kHeadroom = 4;  // for all sets to double, and then to be merged
    const std::uint64_t words = own.size() * ids.word_count() + common_words;
    return own.size() > 1 && ids.word_count() > kFewWords &&
           kHeadroom * SparseBitset::table_bytes(words) > memory::available();
  };

  PerThread<EdgeLog::Batch> batches;
  parallel_for(log.batch_count(), [&](std::size_t index) {
    log.read(index, batches.mine());
    const std::span<const Edge> edges = batches.mine().edges;
    SparseBitset& ids = own[thread_index()];
    for (std::size_t i = 0; i < edges.size(); ++i) {
      if (i + kLookAheadEdges < edges.size()) {
        ids.prefetch(raw(edges[i + kLookAheadEdges].source));
        ids.prefetch(raw(edges[i + kLookAheadEdges].target));
      }
      ids.insert(raw(edges[i].source), kAsSource);
      ids.insert(raw(edges[i].target));
    }
    if (crowds_memory(ids)) hand_in(ids);
  });
  for (SparseBitset& ids : own) hand_in(ids);
  return common;
}

/// Numbers the words from `first_number` on, by shard and then by id, and lists their members.
template <class ShardOfKey>
IdArray number_owned(SparseBitset& owned, ShardOfKey shard_of_key, std::uint32_t first_number,
                     std::uint32_t count, bool wide_ids) {
  Buffer<WideKey> order;
  order.reserve(owned.word_count());
  owned.for_each_word(
      [&](const Word& word) { order.push_back({word.key, shard_of_key(word.key)}); });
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

Footprint numbering_footprint(const GraphShare& share, WordCounts words) {
  const std::uint64_t seen = SparseBitset::table_bytes(words.seen);
  const std::uint64_t owned = SparseBitset::table_bytes(words.owned);
  const std::uint64_t threads = thread_count() > 1 ? thread_count() : 0;
  const std::uint64_t collecting =
      seen + seen / 2 + threads * SparseBitset::table_bytes(std::min(words.seen, 2 * kFewWords));
  const std::uint64_t listing =
      words.owned * sizeof(WideKey) + share.vertices * (share.wide_ids ? 8 : 4);
  // A round of words is held as questions and as answers, on both sides.
  const std::uint64_t rounds = 6 * std::min(words.seen, kRoundWords) * sizeof(Word);
  const std::uint64_t numbering =
      share.ranks == 1 ? seen + listing : seen + owned + std::max(owned / 2, listing) + rounds;
  return {.temporary_bytes = std::max(collecting, numbering) + 4 * sizeof(std::uint64_t) * kShards};
}

IdDictionary number_ids(Communicator& comm, const EdgeLog& log, int block_bits) {
  const int word_bits = word_bits_for(block_bits);
  const auto shard_of_key = [&](std::uint64_t key) {
    return shard_of(static_cast<VertexId>(key << word_bits), block_bits);
  };
  SparseBitset seen = ids_in(log, word_bits);

  ShardEdges edges;
  bool wide_ids = false;
  seen.for_each_word([&](const Word& word) {
    edges.out[shard_of_key(word.key)] += word.base / kAsSource;
    edges.in[shard_of_key(word.key)] += word.base % kAsSource;
    wide_ids |= word.key << word_bits > UINT32_MAX;
  });
  wide_ids = comm.any(wide_ids);
  comm.sum_each(edges.out);
  comm.sum_each(edges.in);
  ShardTable shards{block_bits, std::vector<std::uint64_t>(kShards), edges.ends()};
  const RangeIndex runs = split_shards(shards.load, comm.size());
  const auto owner_of = [&](const Word& word) { return runs.find(shard_of_key(word.key)); };

  const std::uint64_t rounds = comm.size() == 1 ? 0 : comm.max(seen.word_count()) / kRoundWords + 1;
  SparseBitset owned(word_bits);
  if (comm.size() == 1) std::swap(owned, seen);
  for (std::uint64_t round = 0; round < rounds; ++round) {
    Outbox<Word> outbox(comm);
    seen.for_each_word([&](const Word& word) { outbox.to(owner_of(word)).push_back(word); }, round,
                       rounds);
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
  const std::uint64_t owned_words = owned.word_count();

  const auto complete = [&](const Word& word) { return owned.word(word.key); };
  for (std::uint64_t round = 0; round < rounds; ++round) {
    Buffer<Word> words;
    seen.for_each_word([&](const Word& word) { words.push_back(word); }, round, rounds);
    for (const Word& word : ask_owners<Word>(comm, words, owner_of, complete)) {
      seen.word(word.key) = word;
    }
  }
  return {std::move(placement), std::move(ids), std::move(comm.size() == 1 ? owned : seen),
          std::move(edges), owned_words};
}

}  // namespace graphbsp
