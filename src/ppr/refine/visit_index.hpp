// Finds the place of a vertex among some visits, each of which has a vertex of its own.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "graphbsp/core/buffer.hpp"
#include "src/ppr/records.hpp"

namespace graphbsp::ppr {

/// A hash table with chains. No vertex comes twice, so building it needs no comparison.
class VisitIndex {
 public:
  void build(std::span<const Visit> visits) {
    const auto absent = static_cast<std::uint32_t>(visits.size());
    const int bits = std::clamp(static_cast<int>(std::bit_width(2 * visits.size())), 1, 32);
    const int shift = shift_ = 32 - bits;
    heads_.assign(std::size_t{1} << bits, absent);
    links_.clear();
    Link* const links = links_.extend(visits.size() + 1);
    std::uint32_t* const heads = heads_.data();
    for (std::uint32_t place = 0; place < absent; ++place) {
      const std::uint32_t vertex = raw(visits[place].vertex);
      links[place] = {vertex, std::exchange(heads[vertex * kMultiplier >> shift], place)};
    }
    links[absent] = {raw(kNoNumber), absent};
  }

  /// Gives each vertex's place, or the number of visits for one that is absent.
  void find(std::span<const std::uint32_t> vertices, std::uint32_t* places) {
    const Link* const links = links_.data();
    const std::uint32_t* const heads = heads_.data();
    const auto absent = static_cast<std::uint32_t>(links_.size() - 1);
    const int shift = shift_;
    unsettled_.resize(vertices.size());
    std::uint32_t* const unsettled = unsettled_.data();
    std::size_t left = 0;
    const auto look_at = [&](std::uint32_t i, std::uint32_t place) {
      const Link link = links[place];
      const std::uint32_t if_other = -static_cast<std::uint32_t>(link.vertex != vertices[i]);
      const std::uint32_t next = place ^ ((place ^ link.next) & if_other);
      places[i] = next;
      unsettled[left] = i;
      left += if_other & (next != absent);
    };
    for (std::uint32_t i = 0; i < vertices.size(); ++i) {
      look_at(i, heads[vertices[i] * kMultiplier >> shift]);
    }
    while (left > 0) {
      for (const std::uint32_t i : std::span(unsettled, std::exchange(left, 0)))
        look_at(i, places[i]);
    }
  }

 private:
  static constexpr std::uint32_t kMultiplier = 0x9E3779B1;  // 2^32 over the golden ratio

  struct Link {
    std::uint32_t vertex;
    std::uint32_t next;
  };

  int shift_ = 0;
  Buffer<std::uint32_t> heads_;
  Buffer<Link> links_;  // by place, and one for absent vertices
  Buffer<std::uint32_t> unsettled_;
};

}  // namespace graphbsp::ppr
