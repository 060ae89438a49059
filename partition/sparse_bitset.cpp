#include "graphbsp/partition/detail/sparse_bitset.hpp"

#include <utility>

#include "graphbsp/core/sort.hpp"

namespace graphbsp {

SparseBitset::SparseBitset(int word_bits)
    : word_bits_(word_bits),
      offset_mask_((std::uint64_t{1} << word_bits) - 1),
      table_(std::size_t{1} << table_bits_, Word{kVacant, 0, 0}) {}

std::uint64_t SparseBitset::table_bytes(std::uint64_t words) {
  return std::bit_ceil((words * 8 + 4) / 5) * sizeof(Word);
}

SparseBitset::Word* SparseBitset::claim(std::uint64_t key) {
  if (++word_count_ > table_.size() / 8 * 5) {
    const Buffer<Word> old = std::exchange(table_, {2 * table_.size(), Word{kVacant, 0, 0}});
    ++table_bits_;
    for (const Word& word : old) {
      if (word.key != kVacant) table_[probe(word.key)] = word;
    }
  }
  Word* slot = &table_[probe(key)];
  slot->key = key;
  return slot;
}

void SparseBitset::merge(const SparseBitset& other) {
  other.for_each_word([&](const Word& word) { insert(word); });
}

std::uint64_t SparseBitset::number_members() {
  Buffer<std::uint64_t> keys;
  keys.reserve(word_count_);
  for_each_word([&](const Word& word) { keys.push_back(word.key); });
  sort_keys(keys);
  std::uint64_t count = 0;
  for (const std::uint64_t key : keys) {
    Word& found = word(key);
    found.base = std::exchange(count, count + std::popcount(found.members));
  }
  return count;
}

}  // namespace graphbsp
