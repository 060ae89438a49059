#include "partition/block_size.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/random.hpp"
#include "graphbsp/core/sort.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kSampleEdges = 1 << 16;
constexpr int kMaxBlockBits = 14;
/// The heaviest block may have this share of the edge ends, beyond its heaviest vertex: little
/// enough to balance a thousand ranks.
constexpr double kFineShare = 1.0 / 8192;
/// It may have this larger share if doubling the block size brings another kLocalityGain of the
/// edges inside blocks.
constexpr double kCoarseShare = 1.0 / 128;
constexpr double kLocalityGain = 0.02;

struct Sampled {
  std::uint64_t hash;
  std::uint64_t low;
  std::uint64_t high;
  auto operator<=>(const Sampled&) const = default;
};

/// The distinct edges of the lowest hashes.
class EdgeSample {
 public:
  void offer(std::span<const Edge> edges) {
    for (const Edge& edge : edges) {
      const auto source = static_cast<std::uint64_t>(raw(edge.source));
      const auto target = static_cast<std::uint64_t>(raw(edge.target));
      const std::uint64_t hash = mix((source ^ target) * kGoldenRatio + source + target);
      if (hash <= threshold_) keep({hash, std::min(source, target), std::max(source, target)});
    }
  }
  void keep(const Sampled& edge) {
    kept_.push_back(edge);
    if (kept_.size() == 2 * kSampleEdges) trim();
  }
  std::span<const Sampled> edges() {
    trim();
    return kept_;
  }

 private:
  void trim() {
    // Sorting hashes with positions is many times faster than sorting the records.
    Buffer<WideKey> order(kept_.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = {i, kept_[i].hash};
    sort_keys(order);
    Buffer<Sampled> lowest;
    lowest.reserve(std::min(kept_.size(), kSampleEdges));
    for (const WideKey& key : order) {
      const Sampled& edge = kept_[key.low];
      if (!lowest.empty() && lowest.back().hash == edge.hash) {
        lowest.back() = std::min(lowest.back(), edge);
      } else if (lowest.size() < kSampleEdges) {
        lowest.push_back(edge);
      }
    }
    if (lowest.size() == kSampleEdges) threshold_ = lowest.back().hash;
    kept_.clear();
    kept_.append(lowest);
  }

  Buffer<Sampled> kept_;
  std::uint64_t threshold_ = UINT64_MAX;
};

/// The most edge ends that a block has besides those of its heaviest vertex, which no block size
/// can split. `ends` is sorted.
std::size_t heaviest_block(std::span<const std::uint64_t> ends, int bits) {
  std::size_t heaviest = 0;
  std::size_t in_block = 0;
  std::size_t in_vertex = 0;
  std::size_t in_hub = 0;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    if (i > 0 && ends[i] != ends[i - 1]) in_vertex = 0;
    if (i > 0 && ends[i] >> bits != ends[i - 1] >> bits) in_block = in_hub = 0;
    in_hub = std::max(in_hub, ++in_vertex);
    heaviest = std::max(heaviest, ++in_block - in_hub);
  }
  return heaviest;
}

int bits_for(std::span<const Sampled> sample) {
  Buffer<std::uint64_t> ends;
  for (const Sampled& edge : sample) {
    ends.push_back(edge.low);
    ends.push_back(edge.high);
  }
  sort_keys(ends);
  int chosen = 0;
  for (int bits = 1; bits <= kMaxBlockBits; ++bits) {
    const double heaviest = heaviest_block(ends, bits);
    if (heaviest > kCoarseShare * ends.size()) break;
    const auto newly_inside = std::count_if(sample.begin(), sample.end(), [&](const Sampled& edge) {
      return (edge.low ^ edge.high) >> (bits - 1) == 1;
    });
    if (heaviest <= kFineShare * ends.size() || newly_inside > kLocalityGain * sample.size()) {
      chosen = bits;
    }
  }
  return chosen;
}

std::uint64_t far_per_mille(std::span<const Sampled> sample, int bits) {
  const std::uint64_t far = std::ranges::count_if(
      sample, [&](const Sampled& edge) { return (edge.low ^ edge.high) >> bits != 0; });
  return std::min<std::uint64_t>(1000, 1 + 1000 * far / (sample.size() + 1));
}

}  // namespace

Footprint sampling_footprint(std::uint64_t edges) {
  // A sample in the middle of `trim`, for each thread.
  const std::uint64_t kept = std::min<std::uint64_t>(edges, 2 * kSampleEdges * thread_count());
  return {.temporary_bytes = kept * (sizeof(Sampled) * 3 / 2 + sizeof(WideKey))};
}

BlockSize choose_block_size(Communicator& comm, const EdgeLog& log) {
  PerThread<EdgeSample> samples;
  PerThread<EdgeLog::Batch> batches;
  parallel_for(log.batch_count(), [&](std::size_t index) {
    EdgeLog::Batch& batch = batches.mine();
    log.read(index, batch);
    if (!batch.vertices_only) samples.mine().offer(batch.edges);
  });
  EdgeSample& merged = samples[0];
  for (std::size_t thread = 1; thread < samples.size(); ++thread) {
    for (const Sampled& edge : samples[thread].edges()) merged.keep(edge);
  }

  // A tree of merges, so that no rank sorts every rank's sample.
  constexpr int kFanIn = 8;
  for (int span = 1; span < comm.size(); span *= kFanIn) {
    const int parent = comm.rank() / (span * kFanIn) * (span * kFanIn);
    std::vector<Parcel> parcels;
    if (comm.rank() % span == 0 && comm.rank() != parent) {
      parcels.push_back({parent, std::as_bytes(merged.edges())});
    }
    exchange<Sampled>(comm, parcels, [&](int, std::span<const Sampled> edges) {
      for (const Sampled& edge : edges) merged.keep(edge);
    });
  }
  const auto bits = static_cast<int>(comm.max(comm.is_root() ? bits_for(merged.edges()) : 0));
  return {bits, static_cast<std::uint32_t>(
                    comm.max(comm.is_root() ? far_per_mille(merged.edges(), bits) : 0))};
}

}  // namespace graphbsp
