#include "graphbsp/vertex/detail/repeat_limit.hpp"

#include <algorithm>
#include <utility>

namespace graphbsp::detail {
namespace {

/// A first send pays for this many repeats of a vertex of the mean degree.
constexpr std::int64_t kRepeatsEarned = 4;
/// A superstep's fixed cost is about that of sending along this many edges, so each earns that much
/// credit.
constexpr std::int64_t kSuperstepEdges = 1024;

}  // namespace

RepeatLimit::RepeatLimit(const Graph& graph, Bitset& members, PriorityOf priority_of)
    : graph_(graph),
      members_(members),
      priority_of_(std::move(priority_of)),
      has_sent_(graph.local_count()),
      credit_(graph.out_edges().edge_count()),
      first_send_earns_(kRepeatsEarned * (credit_ / std::max(1U, graph.local_count()) + 2)) {}

bool RepeatLimit::pay_for(Vertex vertex) {
  const std::int64_t cost = graph_.out_degree(vertex) + std::int64_t{1};
  if (cost > credit_) return false;
  credit_ -= cost;
  return true;
}

/// False where there is no memory for it: the heap only saves time.
bool RepeatLimit::hold(Vertex vertex) {
  if (heap_.size() > 2 * std::size_t{graph_.local_count()}) {
    const auto outdated = [&](const Entry& entry) {
      return !members_.test(raw(entry.vertex)) || entry.priority() != priority_of_(entry.vertex);
    };
    heap_.truncate(std::remove_if(heap_.begin(), heap_.end(), outdated));
    std::make_heap(heap_.begin(), heap_.end());
  }
  const bool grows = heap_.size() == heap_.capacity();
  if (grows && memory::Grant::whole((heap_.size() + 1) * sizeof(Entry)).bytes() == 0) return false;
  const Priority priority = priority_of_(vertex);
  heap_.push_back({priority.first, priority.second, vertex});
  std::push_heap(heap_.begin(), heap_.end());
  members_.set(raw(vertex));
  return true;
}

void RepeatLimit::pop() {
  std::pop_heap(heap_.begin(), heap_.end());
  heap_.pop_back();
}

bool RepeatLimit::holds_any() {
  while (!heap_.empty() && !members_.test(raw(heap_[0].vertex))) pop();
  return !heap_.empty();
}

void RepeatLimit::charge(std::size_t part, std::span<const Vertex> senders) {
  std::int64_t balance = 0;
  for (const Vertex vertex : senders) {
    const bool first = !has_sent_.test(raw(vertex));
    has_sent_.set(raw(vertex));
    balance += first ? first_send_earns_ : -1 - std::int64_t{graph_.out_degree(vertex)};
  }
  balances_[part] += balance;
}

void RepeatLimit::admit(Buffer<Vertex>& senders) {
  balances_.for_each([&](std::int64_t& balance) { credit_ += std::exchange(balance, 0); });
  Vertex* out = senders.data();
  std::int64_t first_sends = 0;
  for (const Vertex vertex : senders) {
    const bool first = !has_sent_.test(raw(vertex));
    has_sent_.set(raw(vertex));
    first_sends += first;
    // Once some wait, all repeats do, so that the credit is spent on the lowest.
    if (first || (heap_.empty() && pay_for(vertex)) || !hold(vertex)) *out++ = vertex;
  }
  credit_ += first_sends * first_send_earns_;
  senders.truncate(out);
  if (!senders.empty()) return;

  // Release all held vertices that are settled. If there is none, release only the lowest, on
  // credit, since its messages may improve the next one.
  while (holds_any()) {
    const Entry lowest = heap_[0];
    if (lowest.priority() > settled_ && !(senders.empty() && pay_for(lowest.vertex))) return;
    pop();
    members_.reset(raw(lowest.vertex));
    senders.push_back(lowest.vertex);
  }
}

void RepeatLimit::begin_superstep() {
  credit_ += kSuperstepEdges;
  settled_ = {0, 0};
}

void RepeatLimit::find_settled(Priority lowest) {
  if (holds_any()) lowest = std::min(lowest, heap_[0].priority());
  settled_.first = graph_.comm().min(lowest.first);
  settled_.second = graph_.comm().min(lowest.first == settled_.first ? lowest.second : UINT32_MAX);
}

}  // namespace graphbsp::detail
