#include "src/cli/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "graphbsp/core/random.hpp"

namespace graphbsp {
namespace {

enum Decision { kShuffle, kSplit, kEdge, kSink, kWeight };

bool happens(std::uint64_t bits, std::uint64_t percent) { return below(bits, 100) < percent; }

/// Place i of n is drawn in proportion to 1 / sqrt(i), which gives degrees a tail of exponent 3.
std::uint64_t popular_place(std::uint64_t bits, std::uint64_t places) {
  return below(below(bits, bits), places);
}

}  // namespace

// Each step is a bijection on numbers of `scale_` bits.
std::uint32_t ShapeMaker::shuffled(std::uint64_t vertex) const {
  const std::uint64_t key = random_bits(seed_, kShuffle);
  for (int round = 0; round < 2; ++round) {
    vertex = (vertex * kGoldenRatio + (key >> 32 * round)) & (items() - 1);
    vertex ^= vertex >> (scale_ + 1) / 2;
  }
  return vertex;
}

// Graph500's recursion: each level picks a quadrant with chances 57, 19, 19 and 5 in 100.
void ShapeMaker::add_kronecker(std::uint64_t item, Edges& edges) const {
  constexpr std::uint32_t kScale = 1 << 16;
  for (std::uint32_t edge = 0; edge < edge_factor_; ++edge) {
    const std::uint64_t key = random_bits(seed_, kEdge, item, edge);
    std::uint64_t source = 0;
    std::uint64_t target = 0;
    std::uint64_t bits = 0;
    for (int level = 0; level < scale_; ++level, bits /= kScale) {
      if (level % 4 == 0) bits = mix(key + level * kGoldenRatio);
      const std::uint32_t percent = bits % kScale * 100 / kScale;
      const int quadrant = (percent >= 57) + (percent >= 76) + (percent >= 95);
      source = 2 * source + quadrant / 2;
      target = 2 * target + quadrant % 2;
    }
    edges.emplace_back(shuffled(source), shuffled(target));
  }
}

// Blocks are halved until chance stops it, which gives communities of 32 to 65,536 members.
ShapeMaker::Community ShapeMaker::community_of(std::uint64_t vertex) const {
  constexpr int kSmallest = 5;
  constexpr int kLargest = 16;
  int bits = std::min(scale_, kLargest);
  const std::uint64_t key = random_bits(seed_, kSplit);
  while (bits > kSmallest && happens(mix(key + (vertex >> bits) * 32 + bits), 88)) --bits;
  return {vertex >> bits << bits, std::uint64_t{1} << bits};
}

// The first members of a community are its most active and most popular. Two thirds of the edges
// stay inside it, two thirds are returned, and a few quiet members only receive.
void ShapeMaker::add_social(std::uint64_t vertex, Edges& edges) const {
  constexpr std::uint64_t kTwoThirds = 66;
  const Community home = community_of(vertex);
  const auto is_sink = [&](std::uint64_t member, const Community& its) {
    return member - its.first >= its.size / 2 && happens(random_bits(seed_, kSink, member), 12);
  };
  const double activity = std::sqrt(home.size / (vertex - home.first + 0.5));
  const auto stubs = static_cast<std::uint32_t>(1.5 + 0.55 * edge_factor_ * (activity - 1));
  const bool sink = is_sink(vertex, home);
  const std::uint32_t self = shuffled(vertex);
  for (std::uint32_t stub = 0; stub < stubs; ++stub) {
    const std::uint64_t key = random_bits(seed_, kEdge, vertex, stub);
    const Community there =
        happens(key, kTwoThirds) ? home : community_of(below(mix(key + 1), items()));
    const std::uint64_t other = there.first + popular_place(mix(key + 2), there.size);
    if (other == vertex) continue;
    if (!sink) edges.emplace_back(self, shuffled(other));
    if ((sink || happens(mix(key + 3), kTwoThirds)) && !is_sink(other, there)) {
      edges.emplace_back(shuffled(other), self);
    }
  }
}

// Two-way streets, a tenth of them missing. Ids keep their locality, as in road networks.
void ShapeMaker::add_grid(std::uint64_t vertex, Edges& edges) const {
  const std::uint64_t width = std::uint64_t{1} << scale_ / 2;
  const auto street = [&](std::uint64_t other) {
    if (vertex > 0 && happens(random_bits(seed_, kEdge, vertex, other), 10)) return;
    edges.emplace_back(vertex, other);
    edges.emplace_back(other, vertex);
  };
  if ((vertex + 1) % width != 0) street(vertex + 1);
  if (vertex + width < items()) street(vertex + width);
}

void ShapeMaker::add_edges(std::uint64_t item, Edges& edges) const {
  switch (shape_) {
    case Shape::kKronecker:
      return add_kronecker(item, edges);
    case Shape::kSocial:
      return add_social(item, edges);
    case Shape::kGrid:
      return add_grid(item, edges);
    case Shape::kStar:
    case Shape::kChain:
      if (item == 0) return;
      edges.emplace_back(shape_ == Shape::kStar ? 0 : item - 1, item);
      return;
    case Shape::kUniform:
    case Shape::kBipartite:
      for (std::uint32_t edge = 0; edge < edge_factor_; ++edge) {
        constexpr std::uint64_t kUsersPerItem = 16;
        const std::uint64_t bits = random_bits(seed_, kEdge, item, edge);
        edges.emplace_back(item, shape_ == Shape::kUniform
                                     ? below(bits, items())
                                     : popular_place(bits, items() / kUsersPerItem + 1));
      }
  }
}

std::uint32_t ShapeMaker::weight(std::uint32_t source, std::uint32_t target) const {
  const auto [low, high] = std::minmax(source, target);
  return 1 + below(random_bits(seed_, kWeight, std::uint64_t{low} << 32 | high), 255);
}

}  // namespace graphbsp
