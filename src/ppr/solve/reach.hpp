// The vertices that a batch's mass can have reached so far. The solver skips all others, whose
// scores are 0, so a source in a small component or on a road map costs only its surroundings.
#pragma once

#include <optional>
#include <span>

#include "graphbsp/vertex/spread.hpp"
#include "graphbsp/walk/starts.hpp"

namespace graphbsp::ppr {

/// All members but the const ones are collective.
class Reach {
 public:
  explicit Reach(VertexEngine& layouts);
  static Footprint footprint(const GraphShare& share) {
    return Footprint{share.vertices / 2} + Spread<Rule>::footprint_from_frontier(share);
  }

  void start(std::span<const std::span<const Seed>> batch);
  /// Adds the out-neighbours, or all vertices once that saves little.
  void widen();
  /// The mean edges that a few fixed vertices can reach, unless one reaches a good part of all.
  std::optional<std::uint64_t> typical_component();
  bool has_all() const { return has_all_; }
  const Bitset& vertices() const { return reached_; }

 private:
  struct Rule {
    using Combine = Max<std::uint32_t>;
    Bitset& reached;
    static std::uint32_t send(Vertex /*from*/) { return 1; }
    bool wants(Vertex to) const { return !reached.test(raw(to)); }
    bool receive(Vertex to, std::uint32_t /*message*/) {
      reached.set(raw(to));
      return true;
    }
  };

  const Graph& graph_;
  Bitset reached_;
  Frontier frontier_;
  Rule rule_{reached_};
  Spread<Rule> spread_;
  std::uint64_t edges_ = 0;  // that leave the reached vertices
  bool complete_ = false;
  bool has_all_ = false;
};

}  // namespace graphbsp::ppr
