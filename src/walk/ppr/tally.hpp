// Sums one source's masses by vertex, in a hash table that stays in the cache.
#pragma once

#include <cstdint>
#include <span>

#include "graphbsp/core/buffer.hpp"
#include "src/walk/ppr/word.hpp"

namespace graphbsp::ppr {

/// Entries are numbered from 0 as their vertices turn up. The calls take whole batches: a first
/// probe without branches settles most words, and only those that collide are probed further.
class Tally {
 public:
  /// Empties it, with room for `entries`.
  void reset(std::size_t entries);
  void reserve(std::size_t entries);

  /// There must be room for every new vertex. If `entries` is set, it gets each word's entry.
  void add(std::span<const Word> visits, std::uint32_t* entries = nullptr);
  /// Gives each vertex's entry, or `size()` for one that is absent.
  void find(std::span<const std::uint32_t> vertices, std::uint32_t* entries) const;

  std::uint32_t size() const { return size_; }
  std::uint32_t vertex(std::uint32_t entry) const { return vertices_[entry]; }
  Mass& mass(std::uint32_t entry) { return masses_[entry]; }
  /// Appends a visit for each entry, and returns their total mass.
  Mass append_to(Buffer<Word>& visits) const;

 private:
  static constexpr std::uint32_t kSpread = 0x9E3779B1;  // 2^32 over the golden ratio

  std::size_t home(std::uint32_t vertex) const { return vertex * kSpread >> shift_; }
  std::size_t probe(std::uint32_t vertex) const;
  void make_room(std::size_t entries);

  Buffer<Word> slots_;  // vertex and entry
  int shift_ = 0;
  std::uint32_t size_ = 0;
  Buffer<std::uint32_t> vertices_;
  Buffer<Mass> masses_;
};

}  // namespace graphbsp::ppr
