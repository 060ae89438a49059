// One superstep of an edge rule (rule.hpp), by push or by pull, whichever is faster. Every call is
// collective.
#pragma once

#include "graphbsp/partition/in_edges.hpp"
#include "graphbsp/vertex/buckets.hpp"
#include "graphbsp/vertex/detail/pull.hpp"
#include "graphbsp/vertex/detail/push.hpp"
#include "graphbsp/vertex/engine.hpp"
#include "graphbsp/vertex/frontier.hpp"
#include "graphbsp/vertex/rule.hpp"

namespace graphbsp {

/// Whether a search under LowestSender ever pulls. With few edges a vertex, it would spare too few
/// of them to pay for the in-edges.
inline bool search_may_pull(const GraphFacts& facts) { return !facts.has_low_degree(); }

template <EdgeRule Rule>
class Spread {
  static constexpr bool kCanPush = OrderFree<typename Rule::Combine>;

 public:
  /// Keeps a reference to the rule, which may change between supersteps.
  Spread(VertexEngine& engine, Rule& rule)
      : engine_(engine), pull_(engine, rule), push_(engine.graph(), rule) {}

  /// Of a Spread that is used in one of its three ways. The last two include the Frontier or the
  /// Buckets.
  static Footprint footprint_from_all(const GraphShare& share) {
    return detail::Pull<Rule>::footprint_from_all(share);
  }
  static Footprint footprint_from_frontier(const GraphShare& share) {
    Footprint total = Frontier::footprint(share);
    if (kCanPush) total = total + detail::Push<Rule>::footprint(share, false);
    const bool pulls = !kCanPush || (SendsOwnNumber<Rule> && search_may_pull(share.graph) &&
                                     share.residence == Residence::kMemory);
    return pulls ? total + detail::Pull<Rule>::footprint_from_frontier(share) : total;
  }
  static Footprint footprint_from_buckets(const GraphShare& share) {
    return buckets_footprint(share) + detail::Push<Rule>::footprint(share, true);
  }

  /// Every vertex sends, and then every vertex receives once: the combination of its messages, or
  /// the identity if it has no in-edge.
  void from_all() { pull_.from_all(); }

  /// The frontier's vertices send, and those that wake take their place. Returns whether any did.
  /// Under an order-free combiner, a vertex may receive its messages in several parts.
  bool from(Frontier& frontier) {
    const bool chooses = kCanPush && may_pull();
    if (!kCanPush || (chooses && pull_pays(size_ ? *size_ : frontier.size()))) {
      pull_.from(frontier);
    } else if constexpr (kCanPush) {
      push_.run(frontier, false);
    }
    size_ = frontier.size(chooses);
    if (size_->vertices > 0) return true;
    size_.reset();
    edges_sent_ = 0;
    return false;
  }

  /// The current bucket's vertices send, and so do those that wake into it on the same rank; then
  /// the lowest bucket becomes the current one. Returns whether there is one. The rule must reach
  /// the same end in whatever order vertices send.
  template <class BucketOf>
  bool from(Buckets<BucketOf>& buckets) {
    static_assert(kCanPush, "buckets need an order-free combiner");
    push_.run(buckets, true);
    return buckets.advance();
  }

 private:
  /// A search's pull stops early, so it pays once the frontier has this share of the edges that
  /// are left. It also scans every vertex, which a frontier with too few edges cannot pay for.
  static constexpr std::uint64_t kSearchEdgeShare = 24;
  static constexpr std::uint64_t kSearchVertexShare = 4;

  bool may_pull() const {
    const Graph& graph = engine_.graph();
    if constexpr (SendsOwnNumber<Rule>) {
      return search_may_pull(graph.facts()) && graph.out_edges().residence() == Residence::kMemory;
    } else {
      // A pull that cannot stop early gains little. It is used only where it is free to set up: on
      // a lone rank that has the in-edges already.
      return graph.comm().size() == 1 && has_in_edges(graph, UsesWeights<Rule>);
    }
  }

  bool pull_pays(const Frontier::Size& size) {
    const GraphFacts& facts = engine_.graph().facts();
    if constexpr (SendsOwnNumber<Rule>) {
      edges_sent_ = std::min(facts.edges, edges_sent_ + size.edges);
      return size.edges > (facts.edges - edges_sent_) / kSearchEdgeShare &&
             size.edges > facts.vertices / kSearchVertexShare;
    } else {
      return size.edges > facts.edges / 2;
    }
  }

  VertexEngine& engine_;
  detail::Pull<Rule> pull_;
  detail::Push<Rule> push_;
  std::optional<Frontier::Size> size_;  // after the last superstep; only a guide to the direction
  std::uint64_t edges_sent_ = 0;
};

}  // namespace graphbsp
