// Communities by label propagation, as LDBC Graphalytics defines it: every vertex starts with its
// own id, and in each iteration takes the label that is most frequent among its neighbours, the
// smallest of those that tie. In a directed graph, in-edges and out-edges each count.
//
// Labels are counted in a small hash table that need not be cleared between vertices.
#include <bit>

#include "graphbsp/vertex/program.hpp"

namespace graphbsp {
namespace {

template <class Label>
class LabelCounter {
 public:
  /// Of all threads' counters, while they count so many labels.
  static Footprint footprint(std::uint64_t labels) {
    return {std::bit_ceil(2 * labels) * sizeof(Entry)};
  }

  Label most_frequent(std::span<const Label> labels) {
    const std::size_t size = std::bit_ceil(std::max(kMinEntries, 2 * labels.size()));
    if (size > entries_.size() || labels.size() > UINT32_MAX - floor_) {
      entries_.assign(std::max(size, entries_.size()), {});
      floor_ = 0;
    }
    const int shift = 64 - std::countr_zero(size);
    const std::uint32_t floor = floor_;
    Entry* const entries = entries_.data();
    Standing best = 0;
    for (const Label label : labels) {
      std::size_t at = label * kGoldenRatio >> shift;
      // Probe while the entry is in use and has another label. As two branches neither test could
      // be predicted, but their conjunction, a collision, is rare.
      while (
          std::min<Label>(std::max(entries[at].count, floor) - floor, entries[at].label ^ label)) {
        at = (at + 1) & (size - 1);
      }
      entries[at] = {label, std::max(entries[at].count, floor) + 1};
      best = std::max(best, Standing{entries[at].count} << 8 * sizeof(Label) | Label{~label});
    }
    floor_ += labels.size();
    if (size > kKeptEntries) entries_ = {};  // or each thread would come to hold a hub's table
    return ~static_cast<Label>(best);
  }

 private:
  static constexpr std::size_t kMinEntries = 2048;
  static constexpr std::size_t kKeptEntries = 1 << 17;

  /// A count in the high bits and the label's complement in the low ones, so that the largest is
  /// the most frequent label, and of those that tie the smallest.
  using Standing = std::conditional_t<sizeof(Label) == 4, std::uint64_t, __uint128_t>;
  struct Entry {
    Label label;
    std::uint32_t count;  // from floor_ up; an entry at or below it is free
  };

  Buffer<Entry> entries_;
  std::uint32_t floor_ = 0;
};

template <class Label>
Footprint propagation_footprint(const GraphShare& share) {
  const std::uint64_t counted = Gather<Label>::most_gathered(share, Direction::kBoth);
  return VertexArray<Label>::footprint(share) +
         temporary(Gather<Label>::footprint(share, Direction::kBoth) +
                   LabelCounter<Label>::footprint(counted));
}

template <class Label>
VertexArray<Label> propagate(Run& run, std::uint32_t iterations) {
  const Graph& graph = run.graph();
  auto labels = map_vertices(graph, [&](Vertex v) { return static_cast<Label>(graph.id(v)); });
  if (iterations == 0) return labels;

  VertexEngine engine(graph);
  Gather<Label> gather(engine, Direction::kBoth);
  PerThread<LabelCounter<Label>> counters;
  Aggregate<Sum<std::uint64_t>> changes;
  const auto send = [&](Vertex from) { return labels[from]; };
  const auto adopt = [&](Vertex to, std::span<const Label> around) {
    if (around.empty()) return;
    const Label label = counters.mine().most_frequent(around);
    changes.add(std::exchange(labels[to], label) != label);
  };

  std::uint32_t done = 0;
  State state;
  run.loop(state.per_vertex(labels).replicated(done), [&] {
    gather.run(send, adopt);
    const std::uint64_t changed = changes.take(run.comm());
    run.set_active(changed);
    run.set_progress(++done, iterations);
    return changed > 0 && done < iterations;
  });
  return labels;
}

class Cdlp : public Job {
 public:
  JobInfo info() const override {
    return {"cdlp", "Communities by label propagation", "--graph wiki-Vote.txt --output cdlp.h5"};
  }

  void declare(Options& options) override {
    options.add("--iterations", iterations_, "How often every vertex takes a new label");
  }

  Footprint footprint(const GraphShare& share) const override {
    return (share.wide_ids ? propagation_footprint<std::uint64_t>(share)
                           : propagation_footprint<std::uint32_t>(share)) +
           result_footprint(share, 1);
  }

  void run(Run& run) override {
    const auto write = [&](const auto& labels) {
      run.write({{"label", [&](Vertex vertex) { return static_cast<VertexId>(labels[vertex]); }}});
    };
    // Narrow labels halve the memory that is read at random.
    if (run.comm().any(std::ranges::any_of(run.graph().ids().high, std::identity()))) {
      write(propagate<std::uint64_t>(run, iterations_));
    } else {
      write(propagate<std::uint32_t>(run, iterations_));
    }
  }

 private:
  std::uint32_t iterations_ = 10;
};

}  // namespace

std::unique_ptr<Job> make_cdlp_job() { return std::make_unique<Cdlp>(); }

}  // namespace graphbsp
