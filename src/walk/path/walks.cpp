#include "graphbsp/walk/walks.hpp"

#include <algorithm>
#include <optional>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/saturate.hpp"
#include "graphbsp/partition/in_edges.hpp"
#include "src/run/row_task.hpp"
#include "src/walk/latency.hpp"
#include "src/walk/path/stepper.hpp"
#include "src/walk/path/vertex_records.hpp"

namespace graphbsp {
namespace {

/// A thread's share of a window's rows. More would spill from the last cache.
constexpr std::uint64_t kCachedBytes = 3456 * kKiB;
constexpr int kRanksPerCachedWindow = 16;
constexpr int kMostGrowth = 4;
/// Beside its row: its start, its walker in two or three buffers, and its records.
constexpr std::uint64_t kBytesPerWalk = 224;
/// Of those, what is used where the walkers spread evenly. Every rank also lists the window's rows.
constexpr std::uint64_t kUsualBytesPerWalk = 88;
/// A lone rank sends no records, and a walker without a bias is small.
constexpr std::uint64_t kLonePlainBytesPerWalk = 40;
constexpr std::uint64_t kMaxWindow = 1 << 22;
constexpr std::uint64_t kLeastWindowBytes = 2 * kMiB;
/// If the sources are sorted by degree, a window's first team gets costlier walks than its last.
/// Using at least this many windows evens that out. But all teams synchronise after each window, so
/// it must not get too small.
constexpr std::uint64_t kLeastWindows = 32;
constexpr std::uint64_t kLeastWalksPerRank = 256;

/// The most of a team's `rows` that one of its windows should have.
std::uint64_t window_limit(std::uint64_t rows, std::uint64_t ranks, std::uint64_t teams) {
  return teams == 1 ? rows
                    : std::max(rows / kLeastWindows, std::min(rows, kLeastWalksPerRank * ranks));
}

/// Decides how many walks a window has.
class WindowSize {
 public:
  WindowSize(Communicator& comm, std::uint32_t length, std::uint64_t rows, bool by_blocks)
      : latency_(comm),
        length_(length),
        room_(largest(length, rows) * worst_bytes(length, comm.size())) {
    const std::uint64_t affordable =
        (kLeastWindowBytes + room_.bytes()) / worst_bytes(length, comm.size());
    most_ = std::clamp<std::uint64_t>(comm.min(affordable), 1, largest(length, rows));
    walks_ = comm.any(by_blocks) ? most_ : std::min(most_, comm.min(cached(length, comm.size())));
  }

  /// Of the first window. Where messages are slow, later ones grow into what is spare.
  static Footprint footprint(const GraphShare& share, std::uint32_t length, std::uint64_t rows,
                             HopBias bias) {
    std::uint64_t walks = largest(length, rows);
    if (share.residence == Residence::kMemory) walks = std::min(walks, cached(length, share.ranks));
    const std::uint64_t row_bytes = length * sizeof(VertexId);
    const std::uint64_t usual =
        share.ranks == 1 && !bias.matters() ? kLonePlainBytesPerWalk : kUsualBytesPerWalk;
    const std::uint64_t bytes = walks * ((row_bytes + usual) / share.ranks + sizeof(std::uint64_t));
    return {.fixed_bytes = kLeastWindowBytes + 2 * row_bytes,
            .optional_bytes = saturating_sub(bytes, kLeastWindowBytes)};
  }

  std::uint64_t walks() const { return walks_; }

  void review(double seconds) {
    if (latency_.dominates(length_, seconds)) walks_ = std::min(2 * walks_, most_);
  }

 private:
  static std::uint64_t largest(std::uint32_t length, std::uint64_t rows) {
    return std::min<std::uint64_t>(
        {std::max<std::uint64_t>(rows, 1), kMaxWindow, UINT32_MAX / length});
  }
  static std::uint64_t cached(std::uint32_t length, int ranks) {
    // With many ranks, a rank has few walkers for each of the others. Such short messages cost more
    // than cache misses, so the window grows.
    const int longer = std::clamp(ranks / kRanksPerCachedWindow / thread_count(), 1, kMostGrowth);
    const std::uint64_t bytes = kCachedBytes * thread_count() * longer;
    return std::max<std::uint64_t>(1, bytes / (length * sizeof(VertexId) + kBytesPerWalk) * ranks);
  }
  /// Bytes for each walk in the worst case, where all walkers meet at a hub on one rank.
  static std::uint64_t worst_bytes(std::uint32_t length, int ranks) {
    return length * sizeof(VertexId) / ranks + kBytesPerWalk;
  }

  Latency latency_;
  std::uint32_t length_;
  memory::Grant room_;
  std::uint64_t most_;
  std::uint64_t walks_;
};

/// Collective. The walkers that start on this rank. Row r starts at source r modulo their number.
Buffer<Walker> first_walkers(const Graph& graph, Sources& sources, std::uint64_t first_row,
                             std::uint64_t rows, std::uint32_t length) {
  Buffer<Walker> walkers;
  const std::uint64_t distinct = std::min(rows, sources.size());
  for (std::uint64_t done = 0; done < distinct;) {
    const std::uint64_t first = (first_row + done) % sources.size();
    const std::uint64_t count = std::min(distinct - done, sources.size() - first);
    const Sources::Share share = sources.share(first, count);
    for (std::size_t i = 0; i < share.vertices.size(); ++i) {
      for (std::uint64_t row = done + share.skipped + i; row < rows; row += distinct) {
        walkers.push_back({static_cast<std::uint32_t>(row * length), raw(share.vertices[i])});
      }
    }
    done += count;
  }
  if (graph.comm().size() == 1) return walkers;
  Outbox<Walker> outbox(graph.comm());
  outbox.route(walkers, graph.placement().numbers(), [](Walker walker) { return walker.vertex; });
  return exchange_all(graph.comm(), outbox).records;
}

/// Keeps `links`, the room for linked edges, only if it makes use of it.
std::unique_ptr<path::Stepper> make_stepper(Run& run, path::Window& window, const WalkRules& rules,
                                            const EdgeSampler& out, const EdgeSampler* in,
                                            memory::Grant& links) {
  if (run.comm().size() == 1 && !rules.bias.matters() && out.in_memory() && !out.weighted() &&
      in == nullptr && !rules.ends) {
    if (auto lone = make_lone_stepper(run, window, rules, out, links.bytes() > 0)) return lone;
  }
  links = {};
  return rules.bias.matters() ? make_biased_stepper(run, window, rules, out, in)
                              : make_plain_stepper(run, window, rules, out, in);
}

/// A window's random numbers are counted from its first cell, so its rows must be consecutive.
class WalkTask final : public RowTask {
 public:
  WalkTask(const Graph& graph, Sources& sources, path::Window& window, path::Stepper& stepper,
           WindowSize& size, WalkWriter& writer)
      : graph_(graph),
        sources_(sources),
        window_(window),
        stepper_(stepper),
        size_(size),
        writer_(writer) {}

  Dealing dealing() const override { return Dealing::kRuns; }
  std::uint64_t window_rows() const override { return size_.walks(); }
  void review(double seconds, double /*most_seconds*/) override { size_.review(seconds); }

  void compute(const RowWindow& window, const std::function<void(double)>& /*progress*/) override {
    if (window.rows.empty()) return writer_.append({});
    window_.begin(window.rows[0], window.rows.size());
    stepper_.walk(
        first_walkers(graph_, sources_, window.rows[0], window.rows.size(), window_.length()));
    window_.deliver();
    writer_.append(window_.cells());
  }

 private:
  const Graph& graph_;
  Sources& sources_;
  path::Window& window_;
  path::Stepper& stepper_;
  WindowSize& size_;
  WalkWriter& writer_;
};

GraphShare reversed(GraphShare share) {
  std::swap(share.edges, share.in_edges);
  std::swap(share.hub_edges, share.hub_in_edges);
  return share;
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
  const double rows =
      std::min(1e19, options.sources.expected_count(share) * static_cast<double>(options.walks));
  // Scattered ids are sorted one by one, to put the sources in order.
  const Footprint sources{
      .fixed_bytes = options.sources.bytes(share),
      .temporary_bytes = share.wide_ids ? share.vertices * 2 * sizeof(VertexId) : 0};
  Footprint total = sources + EdgeSampler::footprint(share);
  if (goes_in || bias.near != bias.far) total = total + in_edges_footprint(share, goes_in);
  if (goes_in && !share.graph.undirected) {
    total = total + EdgeSampler::footprint(reversed(share)) + path::VertexRecords::footprint(share);
  }
  total = total + path::VertexRecords::footprint(share) +
          WindowSize::footprint(share, options.length,
                                window_limit(rows / share.teams, share.ranks, share.teams), bias);
  if (!goes_in && !bias.matters() && share.residence == Residence::kMemory) {
    total.optional_bytes +=
        path::link_bytes(share.graph, share.ranks, rows / share.teams * (options.length - 1));
  }
  total.output_bytes = std::min(1e19, rows * options.length * sizeof(VertexId));
  return total;
}

RowWork walk_work(const GraphShare& share, const WalkOptions& options) {
  constexpr double kEdgesPerHop = 2;
  return {1.0 * options.sources.expected_count(share) * options.walks,
          kEdgesPerHop * options.length};
}

void write_walks(Run& run, const WalkOptions& options, const WalkRules& rules) {
  const Graph& graph = run.graph();
  bool goes_in = false;
  for (std::uint32_t step = 0; step + 1 < options.length; ++step)
    goes_in |= rules.way(step) == Way::kIn;
  if (goes_in && rules.bias.matters()) throw failure("a walk with a bias must keep to out-edges");

  Sources sources(run, options.sources);
  WalkWriter& writer = run.write_walks(sources.size() * options.walks, options.length);

  const EdgeSampler& out = EdgeSampler::of(graph);
  const EdgeSampler* in = goes_in || rules.bias.near != rules.bias.far ? &out : nullptr;
  std::optional<EdgeSampler> in_sampler;
  if (in != nullptr && !graph.facts().undirected) {
    in = &in_sampler.emplace(in_edges(graph, goes_in));
  }
  path::Window window(run, rules, options.length);
  const std::uint64_t teams = run.comm().all_teams().teams().size();
  const std::uint64_t rows = (writer.end_row() - writer.next_row() + teams - 1) / teams;
  memory::Grant links = memory::Grant::whole(
      path::link_bytes(graph.facts(), run.comm().size(), (options.length - 1.0) * rows));
  const auto stepper = make_stepper(run, window, rules, out, in, links);

  WindowSize size(run.comm(), options.length, window_limit(rows, run.comm().size(), teams),
                  !out.in_memory());
  WalkTask task(graph, sources, window, *stepper, size, writer);
  run.compute_rows(writer, task);
}

}  // namespace graphbsp
