// Keeps delta-stepping from turning quadratic.
//
// Within a bucket, a vertex sends again whenever it improves. That is Bellman-Ford, so where a
// bucket is far too wide, a hub can send once for every other vertex. Here a repeat costs credit,
// which first sends earn. Without credit, a vertex waits in a heap until it is the lowest on all
// ranks, when it can improve no more. That is Dijkstra's algorithm, so the edges sent stay within a
// constant factor of the graph's. On ordinary graphs the credit never runs out.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

/// A vertex's exact place in the order of work. Its messages must lead only to later places.
struct Priority {
  std::uint64_t first;
  std::uint32_t second = 0;

  auto operator<=>(const Priority&) const = default;
};

using PriorityOf = std::function<Priority(Vertex)>;

namespace detail {

class RepeatLimit {
 public:
  /// `members` are the vertices that have yet to send. Those that wait here stay among them.
  RepeatLimit(const Graph& graph, Bitset& members, PriorityOf priority_of);

  /// Holds back those of `senders` that must wait. If none is left, adds those whose turn has come.
  void admit(Buffer<Vertex>& senders);
  /// For threads that each send from a part of the vertices. A part may send all that it has while
  /// it has credit, and pays afterwards.
  bool has_credit(std::size_t part) const {
    return heap_.empty() && credit_ + balances_[part] * std::ssize(balances_) > 0;
  }
  void charge(std::size_t part, std::span<const Vertex> senders);
  bool holds_any();
  void clear() { heap_.clear(); }

  /// Call these two between supersteps. `find_settled` is collective, and is needed if any rank
  /// holds vertices back. `lowest` is the lowest priority among the bucket's other vertices on this
  /// rank.
  void begin_superstep();
  void find_settled(Priority lowest);
  Priority priority_of(Vertex vertex) const { return priority_of_(vertex); }

  static constexpr Priority kLast{UINT64_MAX, UINT32_MAX};

 private:
  struct Entry {
    std::uint64_t first;
    std::uint32_t second;
    Vertex vertex;

    Priority priority() const { return {first, second}; }
    /// The standard heap has its greatest on top.
    bool operator<(const Entry& other) const { return other.priority() < priority(); }
  };

  bool pay_for(Vertex vertex);
  bool hold(Vertex vertex);
  void pop();

  const Graph& graph_;
  Bitset& members_;
  PriorityOf priority_of_;
  Bitset has_sent_;
  std::int64_t credit_;               // in edges
  PerThread<std::int64_t> balances_;  // by part; not yet added to the credit
  std::int64_t first_send_earns_;
  Priority settled_{0, 0};  // no vertex at or below this can improve
  Buffer<Entry> heap_;      // an entry is ignored once its vertex is no member
};

}  // namespace detail
}  // namespace graphbsp
