// Plain walks on a team of one rank, which has nothing to wait for and takes each walk to its end.
// The walks are those of the plain stepper, bit for bit.
//
// A hop is two random reads, of an edge and of its target's record. For a long corpus each edge is
// linked: it gets a copy of that record, and a hop is one read. With weights an edge would need two
// records, and so large a table is no faster.
#include <array>
#include <bit>

#include "src/walk/path/stepper.hpp"
#include "src/walk/path/vertex_records.hpp"

namespace graphbsp::path {
namespace {

/// Walkers take turns, and each one's read is under way during the others' turns.
constexpr std::size_t kTurns = 128;
/// Linking an edge takes as long as it saves on two or three hops, and far longer where a virtual
/// machine's host has yet to supply the pages.
constexpr double kHopsPerEdge = 4;

/// What a walker needs of the vertex that it lands on.
struct Landing {
  std::uint32_t offset;
  std::uint32_t degree;
  std::uint32_t value;
};

/// Packs a landing into 64 bits. The degree gets the bits that offsets and values leave: 16, with
/// 2^26 edges and 2^22 ids. The link to a hub, whose degree needs more, has only the hub's row.
class LinkFormat {
 public:
  LinkFormat(std::uint32_t largest_offset, std::uint32_t largest_value)
      : value_shift_(std::bit_width(largest_offset)),
        degree_shift_(std::min<int>(63, value_shift_ + std::bit_width(largest_value))),
        offset_mask_((std::uint64_t{1} << value_shift_) - 1),
        value_mask_((std::uint64_t{1} << (degree_shift_ - value_shift_)) - 1),
        first_hub_link_(UINT64_MAX << std::max(32, degree_shift_)) {}

  std::uint64_t pack(Landing at, std::uint32_t row) const {
    if (at.degree >= first_hub_link_ >> degree_shift_ || at.value > value_mask_)
      return first_hub_link_ | row;
    return std::uint64_t{at.degree} << degree_shift_ | std::uint64_t{at.value} << value_shift_ |
           at.offset;
  }
  bool leads_to_hub(std::uint64_t link) const { return link >= first_hub_link_; }
  static std::uint32_t hub_row(std::uint64_t link) { return static_cast<std::uint32_t>(link); }
  Landing unpack(std::uint64_t link) const {
    return {static_cast<std::uint32_t>(link & offset_mask_),
            static_cast<std::uint32_t>(link >> degree_shift_),
            static_cast<std::uint32_t>(link >> value_shift_ & value_mask_)};
  }

 private:
  int value_shift_;
  int degree_shift_;
  std::uint64_t offset_mask_;
  std::uint64_t value_mask_;
  std::uint64_t first_hub_link_;
};

Landing landing_on(VertexRecords::View vertices, std::uint32_t row) {
  return {vertices.records[row].offset, vertices.degree(row), vertices.records[row].low};
}

class LoneStepper final : public Stepper {
 public:
  LoneStepper(Run& run, Window& window, VertexRecords vertices, const EdgeSampler& out, bool links)
      : run_(run), window_(window), vertices_(std::move(vertices)) {
    EdgeSampler::Space unused;
    block_ = out.block(0, unused);
    if (links) link_edges();
  }

  void walk(Buffer<Walker> walkers) override {
    run_.loop([&] {
      parallel_ranges(walkers.size(), kTurns, [&](std::size_t begin, std::size_t end) {
        const std::span<Walker> some = walkers.span().subspan(begin, end - begin);
        links_.empty() ? walk_to_the_end<false>(some) : walk_to_the_end<true>(some);
      });
      return false;
    });
  }

 private:
  void link_edges() {
    const PhaseScope preparing(Phase::kPrepare);
    std::uint32_t value_bits = 0;
    for (std::uint32_t row = 0; row < block_.end_row; ++row)
      value_bits |= vertices_.view().records[row].low;
    format_ = {block_.edge_count(), value_bits};
    links_ = Buffer<std::uint64_t>(block_.edge_count());
    constexpr std::size_t kGrain = 1 << 18;
    parallel_ranges(links_.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      const VertexRecords::View vertices = vertices_.view();
      const LinkFormat format = format_;
      const std::uint32_t* const rows = block_.neighbors + begin;
      std::uint64_t* const links = links_.data() + begin;
      with_prefetch(
          end - begin, [&](std::size_t i) { vertices.prefetch_row(rows[i]); },
          [&](std::size_t i) { links[i] = format.pack(landing_on(vertices, rows[i]), rows[i]); });
    });
  }

  /// `walkers` is also the room for those that wait for a vertex's record.
  template <bool kLinked>
  void walk_to_the_end(std::span<Walker> walkers) {
    struct Hop {
      std::uint32_t edge;
      std::uint32_t cell;
    };
    std::array<Hop, kTurns> hops;
    std::size_t count = 0;
    const std::span<VertexId> cells = window_.cells();
    const std::uint64_t key = window_.key(kPlainHopKind);
    const SamplerBlock block = block_;
    const VertexRecords::View vertices{vertices_.view().records, nullptr};
    const LinkFormat format = format_;
    const std::uint64_t* const links = links_.data();
    const auto land = [&](const Landing at, std::uint32_t cell) {
      cells[cell] = VertexId{at.value};
      const Pick pick = block.choose(at.offset, at.degree, Window::bits(key, cell) >> 32);
      if constexpr (kLinked) {
        prefetch<Access::kReadOnce>(links + pick.edge);
      } else {
        block.prefetch_edge<false>(pick.edge);
      }
      hops[count] = {pick.edge, cell + 1};
      count += at.degree != 0;
    };
    std::size_t waiting = walkers.size();
    const auto wait_for = [&](std::uint32_t row, std::uint32_t cell) {
      vertices.prefetch_row(row);
      walkers[waiting++] = {cell, row};
    };
    for (std::uint32_t step = 1;; ++step) {
      for (const Walker walker : walkers.first(std::exchange(waiting, 0))) {
        land(landing_on(vertices, walker.vertex), walker.cell);
      }
      if (step == window_.length() || count == 0) return;
      for (const Hop hop : std::span(hops).first(std::exchange(count, 0))) {
        if constexpr (!kLinked) {
          wait_for(block.neighbors[hop.edge], hop.cell);
        } else if (const std::uint64_t link = links[hop.edge]; format.leads_to_hub(link)) {
          wait_for(LinkFormat::hub_row(link), hop.cell);
        } else {
          land(format.unpack(link), hop.cell);
        }
      }
    }
  }

  Run& run_;
  Window& window_;
  VertexRecords vertices_;
  SamplerBlock block_{};
  LinkFormat format_{0, 0};
  Buffer<std::uint64_t> links_;  // by edge, or empty
};

}  // namespace

std::uint64_t link_bytes(const GraphFacts& graph, int ranks, double hops) {
  const bool pays = ranks == 1 && !graph.weighted() && hops >= kHopsPerEdge * graph.edges;
  return pays ? graph.edges * sizeof(std::uint64_t) : 0;
}

std::unique_ptr<Stepper> make_lone_stepper(Run& run, Window& window, const WalkRules& rules,
                                           const EdgeSampler& out, bool links) {
  VertexRecords vertices(out.edges(), rules);
  if (vertices.has_wide_values()) return nullptr;
  return std::make_unique<LoneStepper>(run, window, std::move(vertices), out, links);
}

}  // namespace graphbsp::path
