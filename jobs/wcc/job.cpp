// Weakly connected components: each vertex gets the smallest id in its component.
//
// Each rank runs union-find on its own edges. Most of a giant component is found first, by sweeps
// (giant.hpp) or else from two edges a vertex, and an edge inside it then costs one bit's look-up.
// Sets that share a vertex across ranks are joined last, by their roots alone.
#include <atomic>
#include <map>

#include "graphbsp/vertex/disjoint_sets.hpp"
#include "graphbsp/vertex/program.hpp"
#include "jobs/wcc/giant.hpp"

namespace graphbsp {
namespace {

constexpr std::uint32_t kFirstEdges = 2;
constexpr std::uint32_t kRowsAhead = 48;
constexpr std::size_t kEdgesABranch = 16;
constexpr std::size_t kEdgesAhead = 1024;
constexpr std::uint64_t kSampledVertices = 256;

/// The components that one rank can see. Members are its slots, rotated so that owned vertices come
/// first: a root is then an owned vertex, unless it is a ghost that none of the rank's edges reach.
class LocalComponents {
 public:
  /// The slots in `giant` are known to be of one component.
  LocalComponents(const Graph& graph, const Neighbors& edges, std::optional<Bitset> giant)
      : edges_(edges),
        symmetric_(graph.facts().undirected && (giant || graph.comm().size() == 1)),
        first_owned_(edges.ghosts.first_owned()),
        slots_(edges.ghosts.slot_count()),
        sets_(slots_) {
    if (giant) {
      join_the_rest(join_all(*giant), *giant);
    } else if (slots_ > 0) {
      join_first_edges();
      const Vertex largest = root_of_largest_set();
      Bitset inside = slots_under(largest);
      join_the_rest(largest, inside);
    }
  }

  Vertex root(Vertex vertex) { return Vertex{sets_.find(raw(vertex))}; }
  Vertex root_of_slot(std::uint32_t slot) { return Vertex{sets_.find(member(slot))}; }

 private:
  std::uint32_t member(std::uint32_t slot) const {
    return slot - first_owned_ + (slot < first_owned_ ? slots_ : 0);
  }

  /// Returns their root. There must be some.
  Vertex join_all(const Bitset& slots) {
    std::uint32_t lowest = first_owned_ % slots_;
    while (!slots.test(lowest)) lowest = (lowest + 1) % slots_;
    const std::uint32_t root = member(lowest);
    parallel_ranges(
        slots.words().size(), kVertexGrain / 64, [&](std::size_t begin, std::size_t end) {
          slots.for_each([&](std::uint32_t slot) { sets_.attach(member(slot), root); }, begin, end);
        });
    return Vertex{root};
  }

  void join_first_edges() {
    for_each_row_range(edges_.rows, kVertexGrain, [&](const EdgeBlock& block, auto row, auto end) {
      const auto first_of = [&](std::uint32_t at) {
        return block.neighbors_of(at).first(std::min(kFirstEdges, block.degree(at)));
      };
      for (; row < end; ++row) {
        if (end - row > kRowsAhead) {
          for (const std::uint32_t slot : first_of(row + kRowsAhead)) sets_.prefetch(member(slot));
        }
        for (const std::uint32_t slot : first_of(row)) sets_.join(row, member(slot));
      }
    });
  }

  Vertex root_of_largest_set() {
    std::map<Vertex, int> hits;
    Vertex largest{};
    for (std::uint64_t i = 0; i < kSampledVertices; ++i) {
      const Vertex found = root(Vertex(share_begin(edges_.rows.row_count(), i, kSampledVertices)));
      if (const int count = ++hits[found]; count > hits[largest]) largest = found;
    }
    return largest;
  }

  Bitset slots_under(Vertex root) {
    Bitset slots(slots_);
    parallel_ranges(slots_, kVertexGrain, [&](std::uint32_t slot, std::uint32_t end) {
      for (; slot < end; ++slot) slots.set_if(slot, root_of_slot(slot) == root);
    });
    return slots;
  }

  /// Rows outside the giant are joined edge by edge.
  void join_the_rest(Vertex giant, Bitset& inside) {
    Bitset marked(slots_);
    for_each_row_range(edges_.rows, kVertexGrain, [&](const EdgeBlock& block, auto row, auto end) {
      for (; row < end; ++row) {
        const std::uint32_t first = row;
        while (row < end && inside.test_shared(first_owned_ + row)) ++row;
        // In an undirected graph, an edge that leaves the giant is listed at its far end too.
        if (!symmetric_) {
          mark_outside({block.neighbors + block.begin(first), block.neighbors + block.begin(row)},
                       inside, marked);
        }
        if (row == end) break;
        for (const std::uint32_t slot : block.neighbors_of(row)) sets_.join(row, member(slot));
      }
    });
    marked.for_each([&](std::uint32_t slot) { sets_.join(raw(giant), member(slot)); });
  }

  /// The giant's edges only mark their far ends, which join it afterwards. Nearly all of those are
  /// inside already, so one branch serves several.
  static void mark_outside(std::span<const std::uint32_t> slots, Bitset& inside, Bitset& marked) {
    const auto mark = [&](std::span<const std::uint32_t> some) {
      for (const std::uint32_t slot : some) {
        if (inside.test_shared(slot)) continue;
        inside.set_shared(slot);
        marked.set_shared(slot);
      }
    };
    std::uint64_t* const words = inside.words().data();
    for (; slots.size() >= kEdgesABranch; slots = slots.subspan(kEdgesABranch)) {
      prefetch(slots.data() + kEdgesAhead);
      std::uint64_t all_inside = 1;
      for (const std::uint32_t slot : slots.first<kEdgesABranch>()) {
        all_inside &=
            std::atomic_ref(words[slot / 64]).load(std::memory_order_relaxed) >> slot % 64;
      }
      if (all_inside == 0) mark(slots.first(kEdgesABranch));
    }
    mark(slots);
  }

  Neighbors edges_;
  bool symmetric_;  // each edge is listed at both ends, and all ranks know the same giant
  std::uint32_t first_owned_;
  std::uint32_t slots_;
  LocalSets sets_;
};

VertexArray<VertexId> find_components(Run& run) {
  const Graph& graph = run.graph();
  VertexEngine engine(graph);
  const Neighbors edges = engine.neighbors(Direction::kOut);
  LocalComponents local(graph, edges, wcc::sweep_for_giant(graph));

  GlobalSets global(graph);
  const auto root_number = [&](Vertex vertex) { return graph.number(local.root(vertex)); };
  edges.ghosts.fetch<VertexNumber>(root_number, [&](std::uint32_t slot, auto owners_roots) {
    for (const VertexNumber theirs : owners_roots) {
      const Vertex root = local.root_of_slot(slot++);
      if (raw(root) < graph.local_count()) global.join(graph.number(root), theirs);
    }
  });
  State state;
  global.keep_in(state);
  run.loop(state, [&] { return global.step(); });

  auto smallest = map_vertices(graph, [&](Vertex vertex) { return graph.id(vertex); });
  for_each_vertex(graph, [&](Vertex vertex) {
    const VertexId id = graph.id(vertex);
    std::atomic_ref at_root(smallest[local.root(vertex)]);
    for (VertexId seen = at_root; id < seen && !at_root.compare_exchange_weak(seen, id);) {
    }
  });
  global.lower_to_minimum(smallest);
  for_each_vertex(graph, [&](Vertex vertex) {
    if (const Vertex root = local.root(vertex); root != vertex) smallest[vertex] = smallest[root];
  });
  return smallest;
}

class Wcc : public Job {
 public:
  JobInfo info() const override {
    return {"wcc", "Weakly connected components", "--graph wiki-Vote.txt --output wcc.h5"};
  }

  Footprint footprint(const GraphShare& share) const override {
    // With few edges a vertex, ranks see little of a component, and most ghosts ask for a join.
    const double degree = static_cast<double>(share.graph.edges) / share.graph.vertices;
    const double joins =
        Ghosts::expected_count(share, Direction::kOut) * std::min(1.0, share.ranks / degree);
    const Footprint sets = Ghosts::values_footprint(share, Direction::kOut, sizeof(std::uint32_t)) +
                           GlobalSets::footprint(share, joins);
    const Footprint labels = VertexArray<VertexId>::footprint(share);
    return VertexEngine::neighbors_footprint(share, Direction::kOut) + labels + temporary(sets) +
           result_footprint(share, 1);
  }

  void run(Run& run) override {
    const VertexArray<VertexId> component = find_components(run);
    run.write({{"component", component}});
  }
};

}  // namespace

std::unique_ptr<Job> make_wcc_job() { return std::make_unique<Wcc>(); }

}  // namespace graphbsp
