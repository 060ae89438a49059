// Local clustering coefficients, as LDBC Graphalytics defines them: the share of the possible
// directed edges between a vertex's neighbours that exist. Loops and repeated edges do not count.
//
// Each triangle is found once: its lowest-ranked vertex shows its short list of neighbours to their
// owners, who look for the members of their own lists in it. Each corner is then credited with the
// edges of the opposite side.
#include <bit>

#include "graphbsp/vertex/program.hpp"
#include "graphbsp/vertex/ranked_neighbors.hpp"

namespace graphbsp {
namespace {

/// The links that a rank shows in one superstep; it bounds lists and credits in flight.
constexpr std::uint64_t kStepLinks = 1 << 18;
constexpr std::size_t kListGrain = 256;

struct Credit {
  std::uint64_t edges;
  VertexNumber vertex;
};

class TriangleFinder {
 public:
  /// Calls `credit` for the triangles of the list's vertex whose middle corner this rank owns.
  void find(const Graph& graph, const RankedNeighbors& ranked, RankedList list, auto&& credit) {
    const std::span<const Link> links = list.links();
    if (links.size() < 2) return;
    index(links);
    credits_.assign(links.size(), 0);
    std::uint64_t own_credit = 0;
    for (std::size_t second = 0; second < links.size(); ++second) {
      if (!graph.owns(links[second].vertex)) continue;
      for (const Link& far_side : candidates(ranked[graph.local(links[second].vertex)].links())) {
        std::uint32_t third = first_[cell(far_side.vertex)];
        while (third != 0 && links[third - 1].vertex != far_side.vertex) third = next_[third - 1];
        if (third-- == 0) continue;
        own_credit += far_side.count;
        credits_[second] += links[third].count;
        credits_[third] += links[second].count;
      }
    }
    for (const Link& link : links) first_[cell(link.vertex)] = 0;
    if (own_credit == 0) return;
    credit({own_credit, list.vertex()});
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (credits_[i] > 0) credit({credits_[i], links[i].vertex});
    }
  }

 private:
  /// Few strangers share a cell with a member, and the table of a short list stays in the cache.
  static constexpr std::size_t kCellsPerLink = 32;
  static constexpr std::size_t kMinCells = 4096;

  std::size_t cell(VertexNumber vertex) const { return raw(vertex) * kGoldenRatio >> shift_; }

  void index(std::span<const Link> links) {
    const std::size_t cells = std::bit_ceil(std::max(kMinCells, kCellsPerLink * links.size()));
    if (cells > first_.size()) first_.assign(cells, 0);
    shift_ = 64 - std::countr_zero(cells);
    next_.resize(links.size());
    for (std::size_t i = 0; i < links.size(); ++i) {
      next_[i] = std::exchange(first_[cell(links[i].vertex)], i + 1);
    }
  }

  /// The links whose cells are taken, found without a branch.
  std::span<const Link> candidates(std::span<const Link> links) {
    candidates_.resize(links.size());
    Link* out = candidates_.data();
    const std::uint32_t* const first = first_.data();
    for (const Link link : links) {
      *out = link;
      out += first[cell(link.vertex)] != 0;
    }
    return {candidates_.data(), out};
  }

  // Chains of places in the list, counted from 1.
  Buffer<std::uint32_t> first_;
  Buffer<std::uint32_t> next_;
  std::uint64_t shift_ = 0;
  Buffer<Link> candidates_;
  Buffer<std::uint64_t> credits_;
};

VertexArray<double> find_coefficients(Run& run) {
  const Graph& graph = run.graph();
  RankedNeighbors ranked(graph);
  VertexArray<std::uint64_t> edges_around(graph, 0);
  VertexArray<bool> shown(graph, false);
  PerThread<TriangleFinder> finders;
  Outbox<Credit> credits(run.comm());

  const auto search = [&](std::span<const RankedList> lists) {
    const std::span<Buffer<Credit>> out = credits.lists();
    for (std::size_t i = 0; i < lists.size(); ++i) {
      ranked.prefetch_neighbors(lists.subspan(i + 1));
      finders.mine().find(graph, ranked, lists[i], [&](const Credit& credit) {
        out[graph.placement().owner(credit.vertex)].push_back(credit);
      });
    }
  };
  const auto book = [&](int, std::span<const Credit> arrived) {
    for (const Credit& credit : arrived) edges_around[graph.local(credit.vertex)] += credit.edges;
  };

  std::uint32_t next = 0;
  Buffer<Vertex> batch;
  State state;
  run.loop(state.per_vertex(edges_around, shown), [&] {
    batch.clear();
    for (std::uint64_t links = 0; next < graph.local_count() && links < kStepLinks; ++next) {
      if (std::exchange(shown[Vertex{next}], true)) continue;
      batch.push_back(Vertex{next});
      const std::uint64_t length = ranked[Vertex{next}].with_header().size();
      links += length * std::min<std::uint64_t>(length, run.comm().size());
    }
    const std::span<const RankedList> lists = ranked.show(batch);
    parallel_ranges(lists.size(), kListGrain, [&](std::size_t begin, std::size_t end) {
      search(lists.subspan(begin, end - begin));
    });
    run.set_progress(next, graph.local_count());
    return exchange(run.comm(), credits, book, {.sum = {graph.local_count() - next}}).sum[0] > 0;
  });
  return map_vertices(graph, [&](Vertex vertex) {
    const double degree = ranked.degree(vertex);
    return degree < 2 ? 0 : edges_around[vertex] / (degree * (degree - 1));
  });
}

class Lcc : public Job {
 public:
  JobInfo info() const override {
    return {"lcc", "Local clustering coefficients", "--graph wiki-Vote.txt --output lcc.h5"};
  }

  Footprint footprint(const GraphShare& share) const override {
    const std::uint64_t per_vertex = sizeof(std::uint64_t) + sizeof(bool) + sizeof(double);
    const LayoutBytes layout = neighbor_bytes(share, Direction::kBoth);
    const std::uint64_t fixed = RankedNeighbors::bytes(share) + share.vertices * per_vertex;
    return {.fixed_bytes = fixed,
            .edge_bytes = layout.edges,
            .output_bytes = result_bytes(share, 1),
            .sort_bytes = layout.sorting_beyond(fixed)};
  }

  void run(Run& run) override {
    const VertexArray<double> coefficient = find_coefficients(run);
    run.write({{"coefficient", coefficient}});
  }
};

}  // namespace

std::unique_ptr<Job> make_lcc_job() { return std::make_unique<Lcc>(); }

}  // namespace graphbsp
