// Arcs are dealt into buckets of consecutive rows, which wait in a stash. Each bucket is then small
// enough to sort in the cache.
#include "graphbsp/partition/adjacency_builder.hpp"

#include <algorithm>

#include "graphbsp/core/error.hpp"

namespace graphbsp {
namespace {

constexpr std::uint64_t kBucketArcs = 1 << 18;
/// More buckets than this would scatter writes beyond the cache's reach.
constexpr std::uint64_t kMaxBuckets = 1024;
constexpr std::size_t kMinTailBytes = 2 * kKiB;
constexpr std::size_t kMaxTailBytes = 64 * kKiB;

int row_bits_for(const AdjacencyShape& shape) {
  const std::uint64_t buckets = std::clamp(shape.expected_edges / kBucketArcs, 1UL, kMaxBuckets);
  return static_cast<int>(std::bit_width(shape.rows / buckets));
}

/// Leaves room for the finished arrays, and an eighth of the budget for sorting.
std::size_t stash_ceiling(const AdjacencyShape& shape, std::size_t arc_bytes) {
  const std::uint64_t edge_bytes =
      shape.residence == Residence::kMemory ? 4 + raw(shape.weights) : 0;
  const std::uint64_t sorting = std::max<std::uint64_t>(
      memory::budget() / 8, 4 * kBucketArcs * (arc_bytes + 4) * thread_count());
  const std::uint64_t reserved = shape.expected_edges * edge_bytes + shape.rows * 4UL + sorting;
  return memory::budget() - std::min(memory::budget(), reserved);
}

/// Long tails make for long writes to scratch; short ones stay in the cache.
std::size_t tail_bytes_for(const AdjacencyShape& shape, std::size_t buckets,
                           std::size_t arc_bytes) {
  const bool may_spill = shape.expected_edges * arc_bytes > memory::available() / 2;
  const std::size_t all_tails = may_spill ? memory::budget() / 16 / thread_count() : kMiB;
  return std::bit_floor(std::clamp(all_tails / buckets, kMinTailBytes, kMaxTailBytes));
}

template <class T, class A>
void store_weights(StoredArray<T>& array, std::uint64_t first, std::span<const A> arcs) {
  if constexpr (std::is_same_v<A, WeightedArc>) {
    if (array.empty()) return;
    Buffer<T> spare;
    array.fill(first, arcs.size(), spare, [&](std::span<T> weights) {
      for (std::size_t i = 0; i < arcs.size(); ++i) {
        weights[i] = static_cast<T>(std::bit_cast<Weight>(arcs[i].low));
      }
    });
  }
}

}  // namespace

template <class A>
struct AdjacencyBuilder<A>::SortedBucket {
  Buffer<A> arcs;
  std::uint64_t first_edge = 0;
  Buffer<std::uint32_t> spare;
};

template <class A>
AdjacencyBuilder<A>::AdjacencyBuilder(const AdjacencyShape& shape)
    : shape_(shape),
      row_bits_(row_bits_for(shape)),
      buckets_((std::uint64_t{shape.rows} >> row_bits_) + 1),
      tail_arcs_(tail_bytes_for(shape, buckets_, sizeof(A)) / sizeof(A)),
      stash_(stash_ceiling(shape, sizeof(A))) {
  tails_.for_each([&](Tails& tails) {
    tails.arcs = Buffer<A>(buckets_ * tail_arcs_);
    tails.filled.resize(buckets_);
    tails.pieces.resize(buckets_);
  });
}

template <class A>
void AdjacencyBuilder<A>::flush(Tails& tails, std::size_t bucket) {
  const auto arcs = tails.arcs.span().subspan(bucket * tail_arcs_, tails.filled[bucket]);
  if (!arcs.empty()) tails.pieces[bucket].push_back(stash_.put(std::as_bytes(arcs)));
  tails.filled[bucket] = 0;
}

template <class A>
void AdjacencyBuilder<A>::add(std::span<const A> arcs) {
  Tails& tails = tails_.mine();
  A* const space = tails.arcs.data();
  std::uint32_t* const filled = tails.filled.data();
  const std::uint32_t first_row = shape_.first_row;
  const std::size_t capacity = tail_arcs_;
  const int row_bits = row_bits_;
  for (const A& arc : arcs) {
    const std::size_t bucket = std::uint64_t{row_of(arc) - first_row} >> row_bits;
    const std::uint32_t place = filled[bucket]++;
    space[bucket * capacity + place] = arc;
    if (place + 1 == capacity) flush(tails, bucket);
  }
}

template <class A>
void AdjacencyBuilder<A>::sort_bucket(std::size_t bucket, SortedBucket& sorted) {
  std::size_t count = 0;
  for (std::size_t thread = 0; thread < tails_.size(); ++thread) {
    for (const Stash::Piece piece : tails_[thread].pieces[bucket]) count += piece.bytes / sizeof(A);
  }
  sorted.arcs.clear();
  sorted.arcs.reserve(count);
  for (std::size_t thread = 0; thread < tails_.size(); ++thread) {
    for (const Stash::Piece piece : tails_[thread].pieces[bucket]) {
      stash_.copy(piece, sorted.arcs.extend(piece.bytes / sizeof(A)));
      stash_.drop(piece);
    }
  }
  sort_keys(sorted.arcs);
  if (shape_.merge_repeats) {
    const auto same_ends = [](const A& a, const A& b) { return ends_of(a) == ends_of(b); };
    sorted.arcs.truncate(std::unique(sorted.arcs.begin(), sorted.arcs.end(), same_ends));
  }
  if (sorted.arcs.size() > UINT32_MAX) {
    throw bad_input("a few vertices have {} edges between them; the limit is {}",
                    sorted.arcs.size(), UINT32_MAX);
  }
}

template <class A>
void AdjacencyBuilder<A>::store_bucket(std::size_t bucket, SortedBucket& sorted,
                                       Adjacency::Arrays& arrays) const {
  const std::span<const A> arcs = sorted.arcs;
  const std::uint64_t first_row = bucket << row_bits_;
  const std::uint64_t end_row = std::min<std::uint64_t>((bucket + 1) << row_bits_, shape_.rows);
  // Each arc marks the end of its row so far; empty rows then take the end before them.
  std::uint32_t* const ends = arrays.offsets.data() + 1;
  std::fill(ends + first_row, ends + end_row, 0);
  arrays.neighbors.fill(sorted.first_edge, arcs.size(), sorted.spare, [&](auto neighbors) {
    const std::uint32_t row_origin = shape_.first_row;
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      neighbors[i] = static_cast<std::uint32_t>(ends_of(arcs[i]));
      ends[row_of(arcs[i]) - row_origin] = i + 1;
    }
  });
  std::uint32_t end = 0;
  for (std::uint64_t row = first_row; row < end_row; ++row) {
    end = std::max(end, ends[row]);
    ends[row] = static_cast<std::uint32_t>(sorted.first_edge + end);
  }
  store_weights(arrays.narrow_weights, sorted.first_edge, arcs);
  store_weights(arrays.wide_weights, sorted.first_edge, arcs);
}

template <class A>
Adjacency AdjacencyBuilder<A>::finish() {
  tails_.for_each([&](Tails& tails) {
    for (std::size_t bucket = 0; bucket < buckets_; ++bucket) {
      flush(tails, bucket);
      for (const Stash::Piece piece : tails.pieces[bucket]) added_ += piece.bytes / sizeof(A);
    }
    tails.arcs = {};
  });

  Adjacency::Arrays arrays;
  arrays.offsets.resize(std::size_t{shape_.rows} + 1);
  arrays.neighbors = {added_, shape_.residence};
  if (shape_.weights == WeightWidth::kNarrow) arrays.narrow_weights = {added_, shape_.residence};
  if (shape_.weights == WeightWidth::kWide) arrays.wide_weights = {added_, shape_.residence};

  // A bucket's place is known only once those before it are rid of repeats: hence the waves.
  std::vector<SortedBucket> wave(thread_count());
  std::uint64_t edges = 0;
  for (std::size_t first = 0; first < buckets_; first += wave.size()) {
    const std::size_t count = std::min(wave.size(), buckets_ - first);
    parallel_for(count, [&](std::size_t i) { sort_bucket(first + i, wave[i]); });
    for (std::size_t i = 0; i < count; ++i) {
      wave[i].first_edge = edges;
      edges += wave[i].arcs.size();
    }
    parallel_for(count, [&](std::size_t i) { store_bucket(first + i, wave[i], arrays); });
  }
  arrays.neighbors.truncate(edges);
  if (!arrays.narrow_weights.empty()) arrays.narrow_weights.truncate(edges);
  if (!arrays.wide_weights.empty()) arrays.wide_weights.truncate(edges);
  return Adjacency(std::move(arrays));
}

template class AdjacencyBuilder<Arc>;
template class AdjacencyBuilder<WeightedArc>;

}  // namespace graphbsp
