#include "src/walk/ppr/tally.hpp"

#include <algorithm>
#include <array>

namespace graphbsp::ppr {
namespace {

constexpr Word kVacant = UINT64_MAX;
constexpr std::size_t kBatch = 512;

}  // namespace

void Tally::make_room(std::size_t entries) {
  const int bits = std::clamp(static_cast<int>(std::bit_width(entries * 2)), 4, 32);
  shift_ = 32 - bits;
  slots_.resize(std::size_t{1} << bits);
  std::memset(slots_.data(), 0xFF, slots_.size() * sizeof(Word));
}

void Tally::reset(std::size_t entries) {
  size_ = 0;
  masses_.clear();
  make_room(entries);
  reserve(entries);
}

void Tally::reserve(std::size_t entries) {
  if (entries >= masses_.size()) {
    vertices_.resize(entries + 1);
    const std::size_t more = entries + 1 - masses_.size();
    std::fill_n(masses_.extend(more), more, 0);
  }
  if (entries <= slots_.size() / 4 * 3) return;
  make_room(entries);
  for (std::uint32_t entry = 0; entry < size_; ++entry) {
    slots_[probe(vertices_[entry])] = make_word(vertices_[entry], entry);
  }
}

std::size_t Tally::probe(std::uint32_t vertex) const {
  std::size_t slot = home(vertex);
  while (std::min(vertex_of(slots_[slot]) ^ vertex, ~vertex_of(slots_[slot])) != 0) {
    slot = (slot + 1) & (slots_.size() - 1);
  }
  return slot;
}

void Tally::add(std::span<const Word> visits, std::uint32_t* entries) {
  std::array<std::uint32_t, kBatch> own_entries;
  std::array<std::uint32_t, kBatch> collided;
  Word* const slots = slots_.data();
  const int shift = shift_;
  std::uint32_t size = size_;
  for (std::size_t first = 0; first < visits.size(); first += kBatch) {
    const auto batch = visits.subspan(first, std::min(kBatch, visits.size() - first));
    std::uint32_t* const found = entries != nullptr ? entries + first : own_entries.data();
    const auto claim = [&](std::size_t i, Word& slot) {
      const Word before = slot;
      const Word vacant = -static_cast<Word>(before == kVacant);
      const Word after = before & (make_word(vertex_of(batch[i]), size) | ~vacant);
      slot = after;
      size -= vacant;
      found[i] = low_of(after);
      return vertex_of(after ^ batch[i]) == 0;
    };
    std::size_t collisions = 0;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      collided[collisions] = i;
      collisions += !claim(i, slots[vertex_of(batch[i]) * kSpread >> shift]);
    }
    for (std::size_t distance = 1; collisions > 0; ++distance) {
      for (const std::uint32_t i : std::span(collided).first(std::exchange(collisions, 0))) {
        collided[collisions] = i;
        collisions +=
            !claim(i, slots[(home(vertex_of(batch[i])) + distance) & (slots_.size() - 1)]);
      }
    }
    std::uint32_t* const vertices = vertices_.data();
    Mass* const masses = masses_.data();
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const std::uint32_t entry = found[i];
      vertices[entry] = vertex_of(batch[i]);
      masses[entry] += static_cast<Mass>(mass_of(batch[i]));
    }
  }
  size_ = size;
}

void Tally::find(std::span<const std::uint32_t> vertices, std::uint32_t* entries) const {
  std::array<std::uint32_t, kBatch> collided;
  const Word* const slots = slots_.data();
  const std::size_t mask = slots_.size() - 1;
  const int shift = shift_;
  const std::uint32_t absent = size_;
  for (std::size_t first = 0; first < vertices.size(); first += kBatch) {
    const auto batch = vertices.subspan(first, std::min(kBatch, vertices.size() - first));
    std::size_t collisions = 0;
    const auto look = [&](std::uint32_t i, std::size_t distance) {
      const std::uint32_t vertex = batch[i];
      const Word slot = slots[((vertex * kSpread >> shift) + distance) & mask];
      entries[first + i] = std::min(low_of(slot), absent);
      collided[collisions] = i;
      collisions += (vertex_of(slot) != vertex) & (slot != kVacant);
    };
    for (std::size_t i = 0; i < batch.size(); ++i) look(i, 0);
    for (std::size_t distance = 1; collisions > 0; ++distance) {
      for (const std::uint32_t i : std::span(collided).first(std::exchange(collisions, 0))) {
        look(i, distance);
      }
    }
  }
}

Mass Tally::append_to(Buffer<Word>& visits) const {
  Word* const out = visits.extend(size_);
  Mass total = 0;
  for (std::uint32_t entry = 0; entry < size_; ++entry) {
    out[entry] = make_visit(vertices_[entry], static_cast<float>(masses_[entry]));
    total += masses_[entry];
  }
  return total;
}

}  // namespace graphbsp::ppr
