#include "src/io/names/name_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstring>
#include <functional>
#include <utility>

#include "graphbsp/core/parallel.hpp"
#include "src/graph/edge_log.hpp"

namespace graphbsp {
namespace {

/// A slot keeps this many bits of the hash. They also choose the slot, so that growing the table
/// needs no names; parts with more names than that allows only probe longer.
constexpr int kHashBits = 28;
constexpr int kPlaceBits = 64 - kHashBits;
constexpr std::uint64_t kPlaceMask = (std::uint64_t{1} << kPlaceBits) - 1;
/// A look-up misses the cache twice, at the slot and at the record; each is fetched this far ahead.
constexpr std::size_t kAhead = 24;

std::size_t home_of(std::uint64_t hash, std::size_t slots) { return hash * slots >> kHashBits; }

/// Unlike memcmp, this loads nothing beyond the name, which would be one more miss in the cache.
bool same_bytes(const char* stored, std::string_view name) {
  if (name.size() < 8) return std::equal(name.begin(), name.end(), stored, std::equal_to<>());
  const auto differ_at = [&](std::size_t at) {
    return std::memcmp(stored + at, &name[at], 8) != 0;
  };
  for (std::size_t at = 0; at + 8 < name.size(); at += 8) {
    if (differ_at(at)) return false;
  }
  return !differ_at(name.size() - 8);
}

}  // namespace

std::uint32_t NameTable::Batch::add(char prefix, std::string_view name) {
  const auto start = static_cast<std::uint32_t>(text_.size());
  const auto bytes = static_cast<std::uint32_t>(name.size() + (prefix != '\0' ? 1 : 0));
  char* const text = text_.extend(bytes + 1);
  text[0] = prefix;
  std::memcpy(text + bytes - name.size(), name.data(), name.size());
  text[bytes] = '\0';
  const std::uint64_t hash = XXH3_64bits(name.data(), name.size()) + prefix;
  entries_[hash % kParts].push_back(
      {static_cast<std::uint32_t>(hash >> kPlaceBits), start, bytes + 1, size_});
  return size_++;
}

void NameTable::Part::make_room(std::size_t more) {
  const std::size_t needed = (count + more) * 3 / 2 + 1;
  if (needed <= slots.size()) return;
  const Buffer<std::uint64_t> old = std::exchange(slots, {std::bit_ceil(needed), 0});
  for (const std::uint64_t slot : old) {
    if (slot == 0) continue;
    std::size_t at = home_of(slot >> kPlaceBits, slots.size());
    while (slots[at] != 0) at = (at + 1) & (slots.size() - 1);
    slots[at] = slot;
  }
}

std::uint32_t NameTable::Part::index_of(std::uint32_t hash, std::string_view name_and_nul) {
  std::size_t at = home_of(hash, slots.size());
  for (; slots[at] != 0; at = (at + 1) & (slots.size() - 1)) {
    if (slots[at] >> kPlaceBits != hash) continue;
    const char* const record = &records[(slots[at] & kPlaceMask) - 1];
    if (record + kIndexBytes + name_and_nul.size() > records.end() ||
        !same_bytes(record + kIndexBytes, name_and_nul)) {
      continue;
    }
    std::uint32_t index = 0;
    std::memcpy(&index, record, kIndexBytes);
    return index;
  }
  const std::uint64_t place = records.size();
  char* const record = records.extend(kIndexBytes + name_and_nul.size());
  std::memcpy(record, &count, kIndexBytes);
  name_and_nul.copy(record + kIndexBytes, name_and_nul.size());
  slots[at] = std::uint64_t{hash} << kPlaceBits | (place + 1);
  return count++;
}

void NameTable::number(Batch& batch, Buffer<VertexId>& numbers) {
  numbers.resize(batch.size());
  for (Buffer<Batch::Entry>& entries : std::span(batch.entries_).first(hash_only_ ? kParts : 0)) {
    for (const Batch::Entry& entry : entries) {
      numbers[entry.place] =
          hashed_name_id(XXH3_64bits(&batch.text_[entry.start], entry.bytes), entry.bytes);
    }
    entries.clear();
  }
  // Threads start at different parts, so that they seldom meet.
  const std::size_t first = thread_index() * kParts / thread_count();
  for (std::size_t turn = 0; turn < kParts; ++turn) {
    const std::size_t which = (first + turn) % kParts;
    const std::span<const Batch::Entry> entries = batch.entries_[which];
    Part& part = parts_[which];
    const std::lock_guard lock(part.mutex);
    part.make_room(entries.size());
    const auto home = [&](std::size_t i) {
      return &part.slots[home_of(entries[i].hash, part.slots.size())];
    };
    for (std::size_t i = 0; i < entries.size() + 2 * kAhead; ++i) {
      if (i < entries.size()) __builtin_prefetch(home(i));
      if (const std::size_t next = i - kAhead; next < entries.size()) {
        const std::uint64_t* slot = home(next);
        while (*slot != 0 && *slot >> kPlaceBits != entries[next].hash &&
               slot != &part.slots.back()) {
          ++slot;
        }
        if (*slot != 0) {
          const char* const record = &part.records[(*slot & kPlaceMask) - 1];
          __builtin_prefetch(record);
          __builtin_prefetch(record + kIndexBytes + entries[next].bytes - 1);
        }
      }
      if (const std::size_t due = i - 2 * kAhead; due < entries.size()) {
        const Batch::Entry& entry = entries[due];
        const std::int64_t index =
            part.index_of(entry.hash, {&batch.text_[entry.start], entry.bytes});
        numbers[entry.place] = static_cast<VertexId>(index * kParts + which);
      }
    }
    batch.entries_[which].clear();
  }
  batch.text_.clear();
  batch.size_ = 0;
}

std::size_t NameTable::number_limit() const {
  std::size_t most = 0;
  for (const Part& part : parts_) most = std::max<std::size_t>(most, part.count);
  return most * kParts;
}

void NameTable::close() {
  for (Part& part : parts_) part.slots = {};
}

}  // namespace graphbsp
