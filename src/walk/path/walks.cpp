#include "graphbsp/walk/walks.hpp"

#include <algorithm>
#include <optional>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/error.hpp"
#include "src/walk/latency.hpp"
#include "src/walk/path/stepper.hpp"
#include "src/walk/reversed_edges.hpp"

namespace graphbsp {
namespace {

/// A thread's share of a window's rows. More would spill from the last cache.
constexpr std::uint64_t kCachedBytes = 3456 * kKiB;
/// Beside its row: its start, its walker in two or three buffers, and its records.
constexpr std::uint64_t kBytesPerWalk = 224;
constexpr std::uint64_t kMaxWindow = 1 << 22;
/// Links only save time, so they take at most one part in this many of the free memory.
constexpr std::uint64_t kLinksShare = 2;

std::uint64_t bytes_per_walk(std::uint32_t length) {
  return length * sizeof(VertexId) + kBytesPerWalk;
}

/// Decides how many walks a window has.
class WindowSize {
 public:
  WindowSize(Communicator& comm, std::uint32_t length, bool by_blocks)
      : latency_(comm), length_(length) {
    const auto walks_in = [&](std::uint64_t bytes) {
      const std::uint64_t walks = bytes / bytes_per_walk(length) * comm.size();
      return std::clamp<std::uint64_t>(comm.min(walks), 1,
                                       std::min<std::uint64_t>(kMaxWindow, UINT32_MAX / length));
    };
    // Every rank holds the whole window's starts.
    most_ =
        std::min(walks_in(memory::available() / 4 * 3), comm.min(memory::available() / 512 + 1));
    walks_ = comm.any(by_blocks) ? most_ : std::min(most_, walks_in(kCachedBytes * thread_count()));
  }

  std::uint64_t walks() const { return walks_; }

  void review(double seconds) {
    if (latency_.rules(length_, seconds)) walks_ = std::min(2 * walks_, most_);
  }

 private:
  Latency latency_;
  std::uint32_t length_;
  std::uint64_t most_;
  std::uint64_t walks_;
};

/// Row r starts at source r modulo their number.
Starts starts_of(Sources& sources, std::uint64_t first_row, std::uint64_t count) {
  SourceWindow window;
  const std::uint64_t distinct = std::min(count, sources.size());
  const std::uint64_t first = first_row % sources.size();
  const std::uint64_t before_wrap = std::min(distinct, sources.size() - first);
  sources.append(first, before_wrap, window);
  if (before_wrap < distinct) sources.append(0, distinct - before_wrap, window);
  for (std::uint64_t row = distinct; row < count; ++row) {
    window.starts.add(window.starts[row - distinct].front().vertex);
  }
  return std::move(window.starts);
}

std::unique_ptr<path::Stepper> make_stepper(Run& run, path::Window& window, const WalkRules& rules,
                                            const EdgeSampler& out, const EdgeSampler* in,
                                            double hops) {
  if (rules.bias.matters()) return make_biased_stepper(run, window, rules, out, in);
  const std::uint64_t bytes = path::link_bytes(run.graph().facts(), run.comm().size(), hops);
  if (bytes > 0 && bytes <= memory::available() / kLinksShare && out.at_hand() && in == nullptr &&
      !rules.ends) {
    if (auto linked = make_linked_stepper(run, window, rules, out)) return linked;
  }
  return make_plain_stepper(run, window, rules, out, in);
}

}  // namespace

void WalkOptions::declare(Options& options) {
  sources.declare(options);
  options.add("--walks,-w", walks, "Walks from each source").at_least(1);
  options.add("--length", length, "Vertices in a walk, the source included")
      .at_least(1)
      .at_most(kMaxLength);
}

Footprint walk_footprint(const GraphShare& share, const WalkOptions& options, bool goes_in,
                         HopBias bias) {
  const bool reversed = !share.graph.undirected && (goes_in || bias.near != bias.far);
  Footprint total = EdgeSampler::footprint(share);
  if (reversed) {
    total.fixed_bytes += (goes_in ? total.fixed_bytes : 0) + share.vertices * sizeof(std::uint32_t);
    total.edge_bytes += (goes_in ? total.edge_bytes + share.edges * raw(share.graph.weights) : 0) +
                        share.edges * sizeof(std::uint32_t);
  }
  total.fixed_bytes += share.vertices * (share.wide_ids ? 12 : 8) * (reversed && goes_in ? 2 : 1);
  total.fixed_bytes +=
      options.sources.bytes(share) + kCachedBytes + 2 * bytes_per_walk(options.length);
  total.sort_bytes = reversed ? share.edges * sizeof(std::uint64_t) : 0;
  total.optional_bytes = kCachedBytes * (thread_count() - 1);
  const double rows = options.sources.expected_count(share) * static_cast<double>(options.walks);
  total.output_bytes = std::min(1e19, rows * options.length * sizeof(VertexId));
  const std::uint64_t links =
      path::link_bytes(share.graph, share.ranks, rows * (options.length - 1));
  const std::uint64_t held =
      total.fixed_bytes + total.edge_bytes + share.edges * (4 + raw(share.graph.weights));
  if (!goes_in && !bias.matters() && held + kLinksShare * links <= memory::budget())
    total.optional_bytes += links;
  return total;
}

void write_walks(Run& run, const WalkOptions& options, const WalkRules& rules) {
  const Graph& graph = run.graph();
  bool goes_in = false;
  for (std::uint32_t step = 0; step + 1 < options.length; ++step)
    goes_in |= rules.way(step) == Way::kIn;
  if (goes_in && rules.bias.matters()) throw failure("a walk with a bias must keep to out-edges");

  Sources sources(run, options.sources);
  WalkWriter& writer = run.write_walks(sources.size() * options.walks, options.length);

  const EdgeSampler out(graph.out_edges());
  const EdgeSampler* in = goes_in || rules.bias.near != rules.bias.far ? &out : nullptr;
  Adjacency in_edges;
  std::optional<EdgeSampler> in_sampler;
  if (in != nullptr && !graph.facts().undirected) {
    in_edges = reversed_edges(graph, goes_in);
    in = &in_sampler.emplace(in_edges);
  }
  path::Window window(run, rules, options.length);
  const double hops = (options.length - 1.0) * (writer.end_row() - writer.next_row());
  const auto stepper = make_stepper(run, window, rules, out, in, hops);

  WindowSize size(run.comm(), options.length, !out.at_hand());
  while (writer.next_row() < writer.end_row()) {
    const std::uint64_t count = std::min(size.walks(), writer.end_row() - writer.next_row());
    const Starts starts = starts_of(sources, writer.next_row(), count);
    const double begun = now();

    stepper->walk(window.begin(writer.next_row(), starts));
    window.deliver();
    size.review(now() - begun);
    writer.append(window.cells());
  }
}

}  // namespace graphbsp
