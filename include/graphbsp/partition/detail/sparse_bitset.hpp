// A set of 63-bit values, with a dense number for each member.
//
// It is a hash table of 64-bit words. Values that lie close together, as most ids do, cost a few
// bits each and stay in the cache; scattered ones cost a word each.
#pragma once

#include <bit>
#include <cstdint>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/random.hpp"

namespace graphbsp {

class SparseBitset {
 public:
  static constexpr int kMaxWordBits = 6;

  struct Word {
    std::uint64_t key;  // value >> word_bits
    std::uint64_t members;
    /// The number of the word's first member. Until members are numbered, how often they were
    /// inserted.
    std::uint64_t base;
  };

  /// A word holds 2^word_bits consecutive values.
  explicit SparseBitset(int word_bits = kMaxWordBits);

  /// The table for so many words. While it grows to that, it takes half as much again.
  static std::uint64_t table_bytes(std::uint64_t words);

  int word_bits() const { return word_bits_; }
  std::size_t word_count() const { return word_count_; }

  void insert(std::uint64_t value, std::uint64_t times = 1) {
    insert({value >> word_bits_, bit_of(value), times});
  }
  void insert(const Word& word) {
    Word* slot = &table_[probe(word.key)];
    if (slot->key == kVacant) [[unlikely]] {
      slot = claim(word.key);
    }
    slot->members |= word.members;
    slot->base += word.base;
  }
  void merge(const SparseBitset& other);

  /// Numbers the members from 0 in rising order, and returns their count.
  std::uint64_t number_members();

  bool contains(std::uint64_t value) const {
    return (word(value >> word_bits_).members & bit_of(value)) != 0;
  }
  /// Of a member.
  std::uint32_t number_of(std::uint64_t value) const {
    const Word& found = word(value >> word_bits_);
    return found.base + std::popcount(found.members & (bit_of(value) - 1));
  }
  void prefetch(std::uint64_t value) const {
    __builtin_prefetch(&table_[home(value >> word_bits_)]);
  }

  /// A word with no members if the key is absent.
  const Word& word(std::uint64_t key) const { return table_[probe(key)]; }
  Word& word(std::uint64_t key) { return table_[probe(key)]; }

  /// In no particular order. With `parts`, only the words of one of so many parts of the table.
  template <class Visit>
  void for_each_word(Visit&& visit, std::size_t part = 0, std::size_t parts = 1) const {
    const std::size_t end = share_begin(table_.size(), part + 1, parts);
    for (std::size_t slot = share_begin(table_.size(), part, parts); slot < end; ++slot) {
      if (table_[slot].key != kVacant) visit(table_[slot]);
    }
  }
  /// Calls `visit(value)` for the word's members, in rising order.
  template <class Visit>
  void for_each_member(const Word& word, Visit&& visit) const {
    for (std::uint64_t rest = word.members; rest != 0; rest &= rest - 1) {
      visit(word.key << word_bits_ | std::countr_zero(rest));
    }
  }

 private:
  static constexpr std::uint64_t kVacant = UINT64_MAX;

  std::uint64_t bit_of(std::uint64_t value) const {
    return std::uint64_t{1} << (value & offset_mask_);
  }
  /// Consecutive keys never collide, so dense ids are found at the first probe. The high bits are
  /// mixed, so ids with a common stride do not pile up.
  std::size_t home(std::uint64_t key) const {
    const std::uint64_t high = (key >> table_bits_) * kGoldenRatio;
    return (key * kSpread + ((high ^ high >> 32) * kGoldenRatio >> 32)) & (table_.size() - 1);
  }
  std::size_t probe(std::uint64_t key) const {
    std::size_t slot = home(key);
    while (table_[slot].key != key && table_[slot].key != kVacant) {
      slot = (slot + 1) & (table_.size() - 1);
    }
    return slot;
  }
  Word* claim(std::uint64_t key);

  /// An odd multiplier, so that consecutive keys get distinct slots with gaps between them. Linear
  /// probes then soon reach a vacant slot.
  static constexpr std::uint64_t kSpread = 0x9E3779B1;

  int word_bits_;
  std::uint64_t offset_mask_;
  int table_bits_ = 8;
  Buffer<Word> table_;
  std::size_t word_count_ = 0;
};

}  // namespace graphbsp
