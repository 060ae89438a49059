// Vertices that wait their turn by priority, as in delta-stepping. The lowest bucket on any rank
// goes first.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/vertex/detail/repeat_limit.hpp"
#include "graphbsp/vertex/frontier.hpp"

namespace graphbsp {

/// Collective. A width of buckets for distances, from a sample of the weights: narrow enough that
/// few vertices send twice, and wide enough to keep supersteps few.
double bucket_width(const Graph& graph);

inline std::uint64_t bucket_at(double distance, double width) {
  return static_cast<std::int64_t>(std::min(distance / width, 0x1p62));
}

/// Of Buckets. At the fullest time, a vertex may wait in two of them.
inline Footprint buckets_footprint(const GraphShare& share) {
  return {share.vertices / 4 + share.vertices * 2 * sizeof(Vertex)};
}

/// `bucket_of(vertex)` is a std::uint64_t below UINT64_MAX. It may fall only when the vertex is
/// added again; a bucket that has had its turn counts as the current one.
template <class BucketOf>
class Buckets {
 public:
  Buckets(const Graph& graph, BucketOf bucket_of)
      : graph_(graph), bucket_of_(std::move(bucket_of)), members_(graph.local_count()) {}

  /// For a program whose vertices can improve many times within a bucket, as in delta-stepping:
  /// bounds how often they send. `priority_of` refines the order of the buckets.
  void limit_repeats(PriorityOf priority_of) {
    repeats_.emplace(graph_, members_, std::move(priority_of));
  }

  /// Safe inside `for_each_vertex` for the vertex that it gives.
  void add(Vertex vertex) { add_to(thread_index(), vertex); }

  std::uint64_t current() const { return current_; }

  /// Collective. Turns to the lowest bucket that may hold a vertex; false if there is none.
  bool advance() {
    std::uint64_t lowest = kNone;
    parts_.for_each([&](Part& part) { lowest = std::min(lowest, lowest_in(part)); });
    const bool holding = repeats_ && repeats_->holds_any();
    const Votes votes =
        graph_.comm().vote({.sum = {holding ? 1U : 0U}, .min = holding ? current_ : lowest});
    if (repeats_) repeats_->begin_superstep();
    if (votes.sum[0] > 0) repeats_->find_settled(lowest_priority());
    lowest = votes.min;
    if (lowest == kNone) return false;
    const bool new_window = lowest / kWindow != current_ / kWindow;
    current_ = lowest;
    if (new_window) parts_.for_each([&](Part& part) { open_window(part); });
    return true;
  }

  /// Moves this rank's vertices of the current bucket to `vertices`.
  void take(Buffer<Vertex>& vertices, Order order) {
    vertices.clear();
    parts_.for_each([&](Part& part) { move_members(part, vertices); });
    if (repeats_) repeats_->admit(vertices);
    // Many vertices share pages and cache lines once they are in order.
    if (order == Order::kRising || vertices.size() > kKeptEntries) sort_vertices(vertices);
  }

  /// The next three work as in Frontier, on the current bucket. Where repeats must be limited,
  /// `take_part` takes nothing, and leaves that to `take`.
  void add_to(std::size_t part, Vertex vertex) {
    members_.set(raw(vertex));
    file(parts_[part], vertex);
  }
  std::optional<std::span<const Vertex>> waiting_in(std::size_t part) const {
    return parts_[part].near[current_ % kWindow].span();
  }
  void take_part(std::size_t part, Buffer<Vertex>& vertices) {
    vertices.clear();
    if (repeats_ && !repeats_->has_credit(part)) return;
    move_members(parts_[part], vertices);
    if (repeats_) repeats_->charge(part, vertices);
  }

  /// What `bucket_of` reads must be in the state too.
  void keep_in(State& state) {
    state.replicated(current_);
    keep_members_in(state, graph_, members_, [this](const Bitset& restored) {
      members_.clear();
      if (repeats_) repeats_->clear();
      parts_.for_each([](Part& part) { part = {}; });
      restored.for_each([this](std::uint32_t slot) { add(Vertex{slot}); });
    });
  }

 private:
  static constexpr std::uint64_t kNone = UINT64_MAX;
  static constexpr std::uint64_t kWindow = 256;
  static constexpr std::size_t kKeptEntries = 4096;

  /// An entry is never moved or erased when its vertex is added again. It is just ignored unless
  /// the vertex is still a member.
  struct Part {
    std::array<Buffer<Vertex>, kWindow> near;     // the current window, by bucket
    std::map<std::uint64_t, Buffer<Vertex>> far;  // later ones, by window
  };

  void file(Part& part, Vertex vertex) {
    const std::uint64_t bucket = std::max<std::uint64_t>(current_, bucket_of_(vertex));
    if (bucket / kWindow == current_ / kWindow) {
      part.near[bucket % kWindow].push_back(vertex);
    } else {
      part.far[bucket / kWindow].push_back(vertex);
    }
  }

  void move_members(Part& part, Buffer<Vertex>& vertices) {
    Buffer<Vertex>& list = part.near[current_ % kWindow];
    Vertex* out = vertices.extend(list.size());
    for (const Vertex vertex : list) {
      *out = vertex;
      out += members_.test(raw(vertex));
      members_.reset(raw(vertex));
    }
    vertices.truncate(out);
    list.clear();
    if (list.capacity() > kKeptEntries) list = {};
  }

  std::uint64_t lowest_in(const Part& part) const {
    for (std::uint64_t i = current_ % kWindow; i < kWindow; ++i) {
      if (!part.near[i].empty()) return current_ / kWindow * kWindow + i;
    }
    return part.far.empty() ? kNone : part.far.begin()->first * kWindow;
  }

  /// Among the vertices that the next `take` will find.
  Priority lowest_priority() {
    Priority lowest = detail::RepeatLimit::kLast;
    parts_.for_each([&](Part& part) {
      for (const Vertex vertex : part.near[current_ % kWindow]) {
        if (members_.test(raw(vertex))) lowest = std::min(lowest, repeats_->priority_of(vertex));
      }
    });
    return lowest;
  }

  void open_window(Part& part) {
    const auto window = part.far.extract(current_ / kWindow);
    if (window.empty()) return;
    for (const Vertex vertex : window.mapped()) {
      if (members_.test(raw(vertex))) file(part, vertex);
    }
  }

  const Graph& graph_;
  BucketOf bucket_of_;
  Bitset members_;
  std::uint64_t current_ = 0;
  PerThread<Part> parts_;
  std::optional<detail::RepeatLimit> repeats_;
};

}  // namespace graphbsp
