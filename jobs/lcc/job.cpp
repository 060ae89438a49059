// Local clustering coefficients, as LDBC Graphalytics defines them: the share of the possible
// directed edges between a vertex's neighbours that exist. Loops and repeated edges do not count.
//
// Vertices are ordered by degree, and each lists only its later neighbours. So a triangle is found
// once: its first vertex sends its list to the owners of the vertices in it, who intersect it with
// those vertices' own lists. Each corner is then credited with the triangle, and with the directed
// edges of the opposite side.
#include <bit>

#include "graphbsp/vertex/program.hpp"
#include "jobs/lcc/ranked_neighbors.hpp"

namespace graphbsp {
namespace {

/// The links that a rank shows in one superstep; it bounds lists and credits in flight.
constexpr std::uint64_t kStepLinks = 1 << 18;
constexpr std::size_t kListGrain = 256;

/// What a vertex has among its neighbours.
struct Closed {
  std::uint64_t triangles = 0;
  std::uint64_t edges = 0;  // one or two for each triangle, as the far side has directions

  void add(const Link& far_side) {
    ++triangles;
    edges += far_side.count;
  }
};

struct Credit {
  Closed closed;
  VertexNumber vertex;
};

class TriangleFinder {
 public:
  /// Calls `credit` for the triangles of the list's vertex whose middle corner this rank owns.
  void find(const Graph& graph, const RankedNeighbors& ranked, RankedList list, auto&& credit) {
    const std::span<const Link> links = list.links();
    if (links.size() < 2) return;
    index(links);
    credits_.assign(links.size(), {});
    Closed own_credit;
    for (std::size_t second = 0; second < links.size(); ++second) {
      if (!graph.owns(links[second].vertex)) continue;
      const RankedList& others = ranked[graph.local(links[second].vertex)];
      for_each_candidate(others.links(), [&](const Link& far_side) {
        std::uint32_t third = first_[cell(far_side.vertex)];
        while (third != 0 && links[third - 1].vertex != far_side.vertex) third = next_[third - 1];
        if (third-- == 0) return;
        own_credit.add(far_side);
        credits_[second].add(links[third]);
        credits_[third].add(links[second]);
      });
    }
    for (const Link& link : links) first_[cell(link.vertex)] = 0;
    if (own_credit.triangles == 0) return;
    credit({own_credit, list.vertex()});
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (credits_[i].triangles > 0) credit({credits_[i], links[i].vertex});
    }
  }

 private:
  /// The hash table is this sparse so that a vertex outside the list seldom hits a used cell. For a
  /// short list it still fits the cache.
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

  /// Visits the links whose cells are taken. They are first marked in a word, without a branch.
  void for_each_candidate(std::span<const Link> links, auto visit) const {
    const std::uint32_t* const first = first_.data();
    for (std::size_t begin = 0; begin < links.size(); begin += 64) {
      const std::size_t end = std::min(begin + 64, links.size());
      std::uint64_t taken = 0;  // the last link is the lowest bit
      for (std::size_t i = begin; i < end; ++i) {
        taken = 2 * taken + (first[cell(links[i].vertex)] != 0);
      }
      for (; taken != 0; taken &= taken - 1) visit(links[end - 1 - std::countr_zero(taken)]);
    }
  }

  // Chains of places in the list, counted from 1.
  Buffer<std::uint32_t> first_;
  Buffer<std::uint32_t> next_;
  std::uint64_t shift_ = 0;
  Buffer<Closed> credits_;
};

struct Clustering {
  VertexArray<double> coefficient;
  VertexArray<std::uint64_t> triangles;
};

Clustering find_clustering(Run& run) {
  const Graph& graph = run.graph();
  RankedNeighbors ranked(graph);
  VertexArray<std::uint64_t> edges_around(graph, 0);
  // In an undirected graph, every triangle brings two edges.
  const bool directed = !graph.facts().undirected;
  auto triangles = directed ? VertexArray<std::uint64_t>(graph, 0) : VertexArray<std::uint64_t>();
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
    for (const auto& [closed, vertex] : arrived) {
      edges_around[graph.local(vertex)] += closed.edges;
      if (directed) triangles[graph.local(vertex)] += closed.triangles;
    }
  };

  std::uint32_t next = 0;
  Buffer<Vertex> batch;
  State state;
  state.per_vertex(edges_around, shown);
  if (directed) {
    state.per_vertex(triangles);
    // Release 0.1 saved its first loop without the triangles. Such a checkpoint ends here, and the
    // count starts afresh.
    run.loop([] { return false; });
  }
  run.loop(state, [&] {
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
  auto coefficient = map_vertices(graph, [&](Vertex vertex) {
    const double degree = ranked.degree(vertex);
    return degree < 2 ? 0 : edges_around[vertex] / (degree * (degree - 1));
  });
  if (directed) return {std::move(coefficient), std::move(triangles)};
  for_each_vertex(graph, [&](Vertex vertex) { edges_around[vertex] /= 2; });
  return {std::move(coefficient), std::move(edges_around)};
}

class Lcc : public Job {
 public:
  JobInfo info() const override {
    return {"lcc", "Local clustering coefficients and triangles",
            "--graph wiki-Vote.txt --output lcc.h5"};
  }

  Footprint footprint(const GraphShare& share) const override {
    const Footprint counts = VertexArray<std::uint64_t>::footprint(share);
    // The lists are freed before the result is written.
    const Footprint lists{.temporary_bytes = RankedNeighbors::bytes(share)};
    return VertexEngine::neighbors_footprint(share, Direction::kBoth) + counts +
           (share.graph.undirected ? Footprint{} : counts) + VertexArray<bool>::footprint(share) +
           VertexArray<double>::footprint(share) + lists + result_footprint(share, 2);
  }

  void run(Run& run) override {
    const Clustering found = find_clustering(run);
    run.write(
        {{"coefficient", found.coefficient}, Column("triangles", found.triangles).hdf5_only()});
  }
};

}  // namespace

std::unique_ptr<Job> make_lcc_job() { return std::make_unique<Lcc>(); }

}  // namespace graphbsp
