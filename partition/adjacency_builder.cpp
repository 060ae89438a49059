// Arcs are dealt into buckets of consecutive rows, which wait in a stash. Each bucket is then small
// enough to sort in the cache.
#include "graphbsp/partition/detail/adjacency_builder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphbsp/core/error.hpp"

namespace graphbsp {
namespace {

constexpr std::uint64_t kBucketArcs = 1 << 18;
/// More buckets than this would scatter writes beyond the cache's reach.
constexpr std::uint64_t kMaxBuckets = 1024;
constexpr std::size_t kMinTailBytes = 2 * kKiB;
constexpr std::size_t kMaxTailBytes = 64 * kKiB;
constexpr std::size_t kCachedTailBytes = kMiB;  // all of one thread's
constexpr std::size_t kStoredAtOnce = 1 << 16;

int row_bits_for(const AdjacencyShape& shape) {
  const std::uint64_t buckets = std::clamp(shape.expected_edges / kBucketArcs, 1UL, kMaxBuckets);
  return static_cast<int>(std::bit_width(shape.rows / buckets));
}

std::size_t buckets_for(const AdjacencyShape& shape) {
  return (std::uint64_t{shape.rows} >> row_bits_for(shape)) + 1;
}

std::size_t tail_bytes_within(std::size_t bytes_a_thread, std::size_t buckets) {
  return std::bit_floor(std::clamp(bytes_a_thread / buckets, kMinTailBytes, kMaxTailBytes));
}

/// A tail is a thread's write buffer for one bucket. Short tails stay in the cache, but where arcs
/// spill to scratch, long ones make the writes more efficient.
memory::Grant room_for_long_tails(const AdjacencyShape& shape, std::size_t arc_bytes) {
  if (shape.expected_edges * arc_bytes <= memory::available() / 2) return {};
  return memory::Grant(buckets_for(shape) * kMaxTailBytes * thread_count());
}

/// The most arcs in a wave, the buckets that are sorted in parallel. It has room for a bucket of a
/// little over the mean size on each thread, but not for several hubs at once.
std::uint64_t wave_arcs(const AdjacencyShape& shape, int row_bits) {
  const double mean = std::ldexp(shape.expected_edges / std::max<double>(1, shape.rows), row_bits);
  return std::min(shape.expected_edges, static_cast<std::uint64_t>(1.25 * mean) * thread_count());
}

/// Sets element `first + i` to `value_of(i)`, for each i below `total`. Skips an empty array.
template <class T, class ValueOf>
void store(StoredArray<T>& array, std::uint64_t first, std::size_t total, ValueOf value_of) {
  Buffer<T> spare;
  for (std::size_t done = 0; done < total && !array.empty(); done += kStoredAtOnce) {
    const std::size_t count = std::min(kStoredAtOnce, total - done);
    array.fill(first + done, count, spare, [&](std::span<T> values) {
      for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(value_of(done + i));
    });
  }
}

/// Returns the sorted arcs that are left. Weights are summed in rising order.
template <class A>
std::span<A> merge_repeats(std::span<A> arcs) {
  std::size_t kept = 0;
  for (const A arc : arcs) {
    if (kept == 0 || ends_of(arcs[kept - 1]) != ends_of(arc)) {
      arcs[kept++] = arc;
    } else if constexpr (std::is_same_v<A, WeightedArc>) {
      std::uint64_t& sum = arcs[kept - 1].low;
      sum =
          std::bit_cast<std::uint64_t>(std::bit_cast<Weight>(sum) + std::bit_cast<Weight>(arc.low));
    }
  }
  return arcs.first(kept);
}

}  // namespace

std::uint64_t tail_bytes(const AdjacencyShape& shape) {
  const std::uint64_t buckets = buckets_for(shape);
  return buckets * tail_bytes_within(kCachedTailBytes, buckets) * thread_count();
}

Footprint built_footprint(const AdjacencyShape& shape, std::uint64_t hub_edges) {
  const std::uint64_t arc_bytes =
      shape.weights == WeightWidth::kNone ? sizeof(Arc) : sizeof(WeightedArc);
  const std::uint64_t usual = wave_arcs(shape, row_bits_for(shape));
  const std::uint64_t wave =
      std::min(shape.expected_edges, std::max(usual, hub_edges + usual / thread_count()));
  Footprint total = Adjacency::footprint(shape.rows, shape.expected_edges, shape.weights);
  total.sort_bytes = shape.expected_edges * arc_bytes;
  total.temporary_bytes = std::max(tail_bytes(shape), wave * arc_bytes);
  return total;
}

template <class A>
AdjacencyBuilder<A>::AdjacencyBuilder(const AdjacencyShape& shape)
    : shape_(shape),
      row_bits_(row_bits_for(shape)),
      buckets_(buckets_for(shape)),
      long_tails_(room_for_long_tails(shape, sizeof(A))),
      tail_arcs_(tail_bytes_within(std::max(kCachedTailBytes, long_tails_.bytes() / thread_count()),
                                   buckets_) /
                 sizeof(A)) {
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
  A* end = sorted.arcs.data();
  for (std::size_t thread = 0; thread < tails_.size(); ++thread) {
    for (const Stash::Piece piece : tails_[thread].pieces[bucket]) {
      stash_.copy(piece, std::exchange(end, end + piece.bytes / sizeof(A)));
      stash_.drop(piece);
    }
  }
  sort_keys(sorted.arcs);
  if (shape_.merge_repeats) sorted.arcs = merge_repeats(sorted.arcs);
  if (sorted.arcs.size() > UINT32_MAX) {
    throw bad_input("a few vertices have {} edges between them; the limit is {}",
                    sorted.arcs.size(), UINT32_MAX);
  }
}

template <class A>
void AdjacencyBuilder<A>::store_bucket(std::size_t bucket, const SortedBucket& sorted,
                                       Adjacency::Arrays& arrays) const {
  const std::span<const A> arcs = sorted.arcs;
  const std::uint64_t first_row = bucket << row_bits_;
  const std::uint64_t end_row = std::min<std::uint64_t>((bucket + 1) << row_bits_, shape_.rows);
  // Each arc marks the end of its row so far; empty rows then take the end before them.
  std::uint32_t* const ends = arrays.offsets.data() + 1;
  std::fill(ends + first_row, ends + end_row, 0);
  store(arrays.neighbors, sorted.first_edge, arcs.size(),
        [=, origin = shape_.first_row](std::size_t i) {
          ends[row_of(arcs[i]) - origin] = i + 1;
          return ends_of(arcs[i]);
        });
  std::uint32_t end = 0;
  for (std::uint64_t row = first_row; row < end_row; ++row) {
    end = std::max(end, ends[row]);
    ends[row] = static_cast<std::uint32_t>(sorted.first_edge + end);
  }
  if constexpr (std::is_same_v<A, WeightedArc>) {
    const auto weight_of = [=](std::size_t i) { return std::bit_cast<Weight>(arcs[i].low); };
    store(arrays.narrow_weights, sorted.first_edge, arcs.size(), weight_of);
    store(arrays.wide_weights, sorted.first_edge, arcs.size(), weight_of);
  }
}

template <class A>
Adjacency AdjacencyBuilder<A>::finish() {
  std::vector<std::uint64_t> sizes(buckets_);
  tails_.for_each([&](Tails& tails) {
    for (std::size_t bucket = 0; bucket < buckets_; ++bucket) {
      flush(tails, bucket);
      for (const Stash::Piece piece : tails.pieces[bucket])
        sizes[bucket] += piece.bytes / sizeof(A);
    }
    tails.arcs = {};
  });
  long_tails_ = {};
  added_ = std::reduce(sizes.begin(), sizes.end());

  Adjacency::Arrays arrays;
  arrays.offsets.resize(std::size_t{shape_.rows} + 1);
  arrays.neighbors = {added_, shape_.residence};
  if (shape_.weights == WeightWidth::kNarrow) arrays.narrow_weights = {added_, shape_.residence};
  if (shape_.weights == WeightWidth::kWide) arrays.wide_weights = {added_, shape_.residence};

  // A bucket's offset is known only once the repeats in all earlier ones are merged. So each wave
  // of buckets is sorted first, and then placed and stored.
  AdjacencyShape arrived = shape_;
  arrived.expected_edges = added_;
  Buffer<A> space(std::max(wave_arcs(arrived, row_bits_), std::ranges::max(sizes)));
  std::vector<SortedBucket> wave;
  std::uint64_t edges = 0;
  for (std::size_t first = 0; first < buckets_; first += wave.size()) {
    wave.clear();
    for (std::span<A> free = space; first + wave.size() < buckets_;) {
      const std::uint64_t size = sizes[first + wave.size()];
      if (size > free.size() || wave.size() == tails_.size()) break;
      wave.push_back({free.first(size)});
      free = free.subspan(size);
    }
    parallel_for(wave.size(), [&](std::size_t i) { sort_bucket(first + i, wave[i]); });
    for (SortedBucket& sorted : wave)
      sorted.first_edge = std::exchange(edges, edges + sorted.arcs.size());
    parallel_for(wave.size(), [&](std::size_t i) { store_bucket(first + i, wave[i], arrays); });
  }
  arrays.neighbors.truncate(edges);
  if (!arrays.narrow_weights.empty()) arrays.narrow_weights.truncate(edges);
  if (!arrays.wide_weights.empty()) arrays.wide_weights.truncate(edges);
  return Adjacency(std::move(arrays));
}

template class AdjacencyBuilder<Arc>;
template class AdjacencyBuilder<WeightedArc>;

}  // namespace graphbsp
