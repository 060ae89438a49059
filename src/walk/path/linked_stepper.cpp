// Long corpora on one rank. Each edge holds its target's stop, so a hop is one random read and not
// two. The walks are those of the plain stepper, bit for bit.
#include <array>

#include "src/walk/path/stepper.hpp"
#include "src/walk/path/stops.hpp"

namespace graphbsp::path {
namespace {

/// Walkers take turns, and each one's read is under way during the others' turns.
constexpr std::size_t kTurns = 64;
/// Linking this many bytes takes as long as it saves on one hop.
constexpr std::uint64_t kBytesPerHop = 7;

struct Landing {
  static constexpr std::uint32_t kNowhere = UINT32_MAX;

  std::uint32_t offset = 0;
  std::uint32_t degree = 0;
  std::uint32_t value = kNowhere;
};

struct PlainLink {
  Landing own;

  const Landing& follow(std::uint32_t /*coin*/) const { return own; }
};

struct WeightedLink {
  std::uint32_t threshold;
  std::array<Landing, 2> own_and_alias;

  const Landing& follow(std::uint32_t coin) const { return own_and_alias[coin >= threshold]; }
};

template <class Link>
class LinkedStepper final : public Stepper {
 public:
  LinkedStepper(Run& run, Window& window, Stops stops, const EdgeSampler& out)
      : run_(run), window_(window), stops_(std::move(stops)), links_(out.edges().edge_count()) {
    const PhaseScope preparing(Phase::kPrepare);
    EdgeSampler::Space unused;
    block_ = out.block(0, unused);
    constexpr std::size_t kGrain = 1 << 18;
    parallel_ranges(links_.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      const Stops::View view = stops_.view();
      const auto fetch = [&](std::size_t i) { view.prefetch_row(block_.neighbors[begin + i]); };
      with_prefetch(end - begin, fetch, [&](std::size_t i) { link(begin + i); });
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
  static constexpr bool kWeighted = std::is_same_v<Link, WeightedLink>;

  Landing landing_at(std::uint32_t row) const {
    if (row == raw(kNoNumber)) return {};
    const Stops::View view = stops_.view();
    return {view.stops[row].offset, view.degree(row), view.stops[row].low};
  }

  void link(std::size_t edge) {
    if constexpr (kWeighted) {
      const AliasCell cell = block_.cells[edge];
      links_[edge] = {cell.threshold, {landing_at(cell.own), landing_at(cell.alias)}};
    } else {
      links_[edge] = {landing_at(block_.neighbors[edge])};
    }
  }

  void walk_to_the_end(std::span<const Walker> walkers) {
    struct Hop {
      Pick pick;
      std::uint32_t cell;
    };
    std::array<Hop, kTurns> hops;
    std::size_t count = 0;
    const std::span<VertexId> cells = window_.cells();
    const std::uint64_t key = window_.key(kPlainHopKind);
    const SamplerBlock block = block_;
    const Link* const links = links_.data();
    const auto land = [&](const Landing at, std::uint32_t cell) {
      cells[cell] = kWeighted && at.value == Landing::kNowhere ? kNoId : VertexId{at.value};
      const Pick pick = block.choose(at.offset, at.degree, Window::bits(key, cell) >> 32);
      prefetch<Access::kReadOnce>(links + pick.edge);
      prefetch<Access::kReadOnce>(reinterpret_cast<const char*>(links + pick.edge + 1) - 1);
      hops[count] = {pick, cell + 1};
      count += at.degree != 0;
    };
    for (const Walker walker : walkers) land(landing_at(walker.vertex), walker.cell);
    for (std::uint32_t step = 1; step < window_.length() && count > 0; ++step) {
      for (const Hop hop : std::span(hops).first(std::exchange(count, 0))) {
        land(links[hop.pick.edge].follow(hop.pick.coin), hop.cell);
      }
    }
  }

  Run& run_;
  Window& window_;
  Stops stops_;
  SamplerBlock block_{};
  Buffer<Link> links_;
};

}  // namespace

std::uint64_t link_bytes(const GraphFacts& graph, int ranks, double hops) {
  const std::uint64_t bytes =
      graph.edges * (graph.weighted() ? sizeof(WeightedLink) : sizeof(PlainLink));
  return ranks == 1 && hops * kBytesPerHop >= bytes ? bytes : 0;
}

std::unique_ptr<Stepper> make_linked_stepper(Run& run, Window& window, const WalkRules& rules,
                                             const EdgeSampler& out) {
  Stops stops(out.edges(), rules);
  if (stops.largest_value() >= Landing::kNowhere) return nullptr;
  if (out.weighted())
    return std::make_unique<LinkedStepper<WeightedLink>>(run, window, std::move(stops), out);
  return std::make_unique<LinkedStepper<PlainLink>>(run, window, std::move(stops), out);
}

}  // namespace graphbsp::path
