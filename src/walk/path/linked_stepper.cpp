// Long corpora on one rank. Each edge holds its target's record, so a hop is one random read and
// not two. The walks are those of the plain stepper, bit for bit. With weights an edge would need
// two records, and so large a table is no faster.
#include <array>

#include "src/walk/path/stepper.hpp"
#include "src/walk/path/vertex_records.hpp"

namespace graphbsp::path {
namespace {

/// Walkers take turns, and each one's read is under way during the others' turns.
constexpr std::size_t kTurns = 64;
/// Linking an edge takes as long as it saves on this many hops.
constexpr double kHopsPerEdge = 2;

struct Link {
  std::uint32_t offset;
  std::uint32_t degree;
  std::uint32_t value;
};

class LinkedStepper final : public Stepper {
 public:
  LinkedStepper(Run& run, Window& window, VertexRecords vertices, const EdgeSampler& out)
      : run_(run),
        window_(window),
        vertices_(std::move(vertices)),
        links_(out.edges().edge_count()) {
    const PhaseScope preparing(Phase::kPrepare);
    EdgeSampler::Space unused;
    block_ = out.block(0, unused);
    constexpr std::size_t kGrain = 1 << 18;
    parallel_ranges(links_.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      const VertexRecords::View view = vertices_.view();
      const auto fetch = [&](std::size_t i) { view.prefetch_row(block_.neighbors[begin + i]); };
      with_prefetch(end - begin, fetch, [&](std::size_t i) {
        links_[begin + i] = link_to(block_.neighbors[begin + i]);
      });
    });
  }

  void walk(Buffer<Walker> walkers) override {
    run_.loop([&] {
      parallel_ranges(walkers.size(), kTurns, [&](std::size_t begin, std::size_t end) {
        walk_to_the_end(walkers.span().subspan(begin, end - begin));
      });
      return false;
    });
  }

 private:
  Link link_to(std::uint32_t row) const {
    const VertexRecords::View view = vertices_.view();
    return {view.records[row].offset, view.degree(row), view.records[row].low};
  }

  void walk_to_the_end(std::span<const Walker> walkers) {
    struct Hop {
      std::uint32_t edge;
      std::uint32_t cell;
    };
    std::array<Hop, kTurns> hops;
    std::size_t count = 0;
    const std::span<VertexId> cells = window_.cells();
    const std::uint64_t key = window_.key(kPlainHopKind);
    const SamplerBlock block = block_;
    const Link* const links = links_.data();
    const auto land = [&](const Link at, std::uint32_t cell) {
      cells[cell] = VertexId{at.value};
      const Pick pick = block.choose(at.offset, at.degree, Window::bits(key, cell) >> 32);
      prefetch<Access::kReadOnce>(links + pick.edge);
      prefetch<Access::kReadOnce>(reinterpret_cast<const char*>(links + pick.edge + 1) - 1);
      hops[count] = {pick.edge, cell + 1};
      count += at.degree != 0;
    };
    for (const Walker walker : walkers) land(link_to(walker.vertex), walker.cell);
    for (std::uint32_t step = 1; step < window_.length() && count > 0; ++step) {
      for (const Hop hop : std::span(hops).first(std::exchange(count, 0))) {
        land(links[hop.edge], hop.cell);
      }
    }
  }

  Run& run_;
  Window& window_;
  VertexRecords vertices_;
  SamplerBlock block_{};
  Buffer<Link> links_;
};

}  // namespace

std::uint64_t link_bytes(const GraphFacts& graph, int ranks, double hops) {
  const bool pays = ranks == 1 && !graph.weighted() && hops >= kHopsPerEdge * graph.edges;
  return pays ? graph.edges * sizeof(Link) : 0;
}

std::unique_ptr<Stepper> make_linked_stepper(Run& run, Window& window, const WalkRules& rules,
                                             const EdgeSampler& out) {
  VertexRecords vertices(out.edges(), rules);
  if (vertices.has_wide_values()) return nullptr;
  return std::make_unique<LinkedStepper>(run, window, std::move(vertices), out);
}

}  // namespace graphbsp::path
