// Applies an edge rule from the senders' side. Programs use it through Spread.
//
// Edges are expanded into a batch of offers, each a message and its target. A loop without branches
// keeps those that their targets want, so that its random reads overlap. Threads then hand the few
// that are left to the thread that owns the target. Small steps stay on one thread, or go by region
// (regions.hpp).
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/vertex/detail/best_grades.hpp"
#include "graphbsp/vertex/detail/regions.hpp"
#include "graphbsp/vertex/frontier.hpp"
#include "graphbsp/vertex/rows.hpp"
#include "graphbsp/vertex/rule.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp::detail {

template <class Rule>
class Push {
  using Combine = typename Rule::Combine;
  using Message = MessageOf<Rule>;

 public:
  Push(const Graph& graph, Rule& rule) : graph_(graph), rule_(rule), outbox_(graph.comm()) {
    workers_.for_each([&](Worker& worker) {
      worker.for_thread.resize(workers_.size());
      worker.arrived.resize(regions_.count());
    });
  }

  static Footprint footprint(const GraphShare& share, bool drain) {
    const std::uint64_t senders =
        drain ? std::min<std::uint64_t>(share.vertices, kSliceSenders) : share.vertices;
    const std::uint64_t messages = SendsOwnNumber<Rule> ? 0 : senders * sizeof(Message);
    // Offers for other threads or ranks are buffered, a round at a time. A hub's row is expanded
    // whole and can overshoot the round, which the reserve covers.
    const std::uint64_t waiting = share.ranks > 1 || thread_count() > 1 ? share.edges : 0;
    const std::uint64_t round = std::min(waiting, 2 * kRoundOffers * thread_count());
    const std::uint64_t at_hubs = std::min(waiting - round, share.hub_edges);
    return {
        .fixed_bytes = share.vertices * sizeof(Vertex) + messages + round * sizeof(Offer),
        .optional_bytes = GradesMessages<Rule> ? BestGrades::bytes(share.graph, share.ranks) : 0,
        .reserve_bytes = at_hubs * sizeof(Offer)};
  }

  /// Collective. Sends from the vertices that `set.take` gives, and adds those that wake to `set`.
  /// With `drain`, repeats that until this rank has none left to take.
  template <class Set>
  void run(Set& set, bool drain) {
    if constexpr (GradesMessages<Rule>) {
      if (!std::exchange(started_, true)) best_ = BestGrades(graph_);
    }
    if (SendsOwnNumber<Rule> && !drain && regions_.suit(set, workers_.size()))
      return send_in_regions(set, false);
    load(set, drain);
    for (bool more = true; more;) {
      while (sending() && outgoing() < kRoundOffers) {
        send_some(set);
        if (drain && !sending()) load(set, drain);
      }
      if (graph_.comm().size() == 1) return;
      const auto receive = [&](int, std::span<const Offer> offers) { accept(offers, set); };
      more = exchange(graph_.comm(), outbox_, receive, {.sum = {sending() ? 1U : 0U}}).sum[0] > 0;
      workers_.for_each([&](Worker& worker) { worker.outgoing = 0; });
    }
  }

 private:
  static constexpr std::size_t kBatch = 512;
  static constexpr std::size_t kRoundOffers = 1 << 15;
  static constexpr std::size_t kSliceSenders = 1 << 16;
  static constexpr std::size_t kTaskEdges = 4096;
  static constexpr std::size_t kTaskSenders = 1024;
  /// Below this, starting threads and moving cache lines between them costs more than it saves.
  static constexpr std::size_t kParallelEdges = 16384;
  static constexpr std::size_t kRowsAhead = 64;
  /// Rows are expanded this many edges at a time, so that the end of a short one is predictable.
  static constexpr std::size_t kStride = 4;

  struct Offer {
    Message message;
    std::uint32_t to;  // a number, and a slot once it is known to be local
  };

  struct Worker {
    std::array<Offer, kBatch> batch;
    std::array<Offer, kBatch> remote;
    std::vector<Buffer<Offer>> for_thread;
    std::size_t handed = 0;    // offers in for_thread
    std::size_t outgoing = 0;  // offers in the outbox
    BlockSpace edges;
    Buffer<Vertex> senders;              // of its region
    std::vector<Buffer<Offer>> arrived;  // for its region, by the region that sent them
  };

  bool sending() const { return next_sender_ < senders_.size(); }
  std::size_t outgoing() {
    std::size_t most = 0;
    workers_.for_each([&](Worker& worker) { most = std::max(most, worker.outgoing); });
    return most;
  }

  /// Every `send` is called before any `receive`, unless the senders may go `in_slices`.
  template <class Set>
  void load(Set& set, bool in_slices) {
    if (waiting_.empty()) {
      if (in_slices && regions_.suit(set, workers_.size())) send_in_regions(set, true);
      set.take(taken_, has_random_access(graph_.out_edges()) ? Order::kAny : Order::kRising);
      waiting_ = taken_;
    }
    senders_ = waiting_.first(std::min(waiting_.size(), in_slices ? kSliceSenders : SIZE_MAX));
    waiting_ = waiting_.subspan(senders_.size());
    next_sender_ = 0;
    if constexpr (!SendsOwnNumber<Rule>) messages_.resize(senders_.size());
    std::atomic<std::uint64_t> edges = 0;
    parallel_ranges(senders_.size(), kTaskEdges, [&](std::size_t begin, std::size_t end) {
      std::uint64_t degrees = 0;
      for (std::size_t i = begin; i < end; ++i) {
        if constexpr (!SendsOwnNumber<Rule>) messages_[i] = rule_.send(senders_[i]);
        degrees += graph_.out_degree(senders_[i]);
      }
      edges += degrees;
    });
    threaded_ = workers_.size() > 1 && edges >= kParallelEdges;
    task_senders_ =
        std::clamp<std::size_t>(senders_.size() * kTaskEdges / (edges + 1), 1,
                                has_random_access(graph_.out_edges()) ? kTaskSenders : SIZE_MAX);
  }

  template <class Set>
  void send_some(Set& set) {
    const auto send_tasks = [&](auto&& deliver) {
      Worker& worker = workers_.mine();
      const auto flush = [&](std::size_t filled) {
        if (graph_.comm().size() > 1) filled = send_remote(worker, filled);
        deliver(sift({worker.batch.data(), filled}, graph_.first_number(), worker.batch.data()));
      };
      while (std::max(worker.handed, worker.outgoing) < kRoundOffers) {
        const std::size_t first = next_sender_.fetch_add(task_senders_, std::memory_order_relaxed);
        if (first >= senders_.size()) return;
        const auto senders =
            senders_.subspan(first, std::min(task_senders_, senders_.size() - first));
        expand(worker, senders, [&](std::size_t i) { return loaded_message(first + i); }, flush);
      }
    };
    if (!threaded_) {
      return send_tasks([&](std::span<const Offer> offers) {
        apply(offers, [&](Vertex woken) { set.add_to(regions_.of(raw(woken)), woken); });
      });
    }
    parallel_for(workers_.size(), [&](std::size_t) {
      send_tasks([&](std::span<const Offer> offers) { hand_over(offers); });
    });
    apply_handed(set);
  }

  /// All regions work in parallel, and then swap the offers that cross between them. That repeats
  /// until none cross.
  template <class Set>
  void send_in_regions(Set& set, bool drain) {
    for (bool first = true, crossed = true; crossed; first = false) {
      const std::size_t waves = first ? 1 : 0;
      regions_.for_each(
          [&](std::size_t region) { work_in_region(set, region, drain ? SIZE_MAX : waves); });
      crossed = false;
      for (std::size_t from = 0; from < regions_.count(); ++from) {
        crossed |= std::exchange(workers_[from].handed, 0) > 0;
        for (std::size_t to = 0; to < regions_.count(); ++to) {
          workers_[from].for_thread[to].swap(workers_[to].arrived[from]);
        }
      }
    }
  }

  /// Takes in what has arrived, and then sends from the region's part of the set up to `waves`
  /// times.
  template <class Set>
  void work_in_region(Set& set, std::size_t region, std::size_t waves) {
    Worker& worker = workers_[region];
    const auto wake = [&](Vertex woken) { set.add_to(region, woken); };
    for (Buffer<Offer>& offers : worker.arrived) {
      sift_and_apply(offers, 0, worker, wake);
      offers.clear();
    }
    const auto flush = [&](std::size_t filled) {
      const auto leaving =
          split_batch(worker, filled, regions_.begin(region), regions_.end(region));
      for (const Offer& offer : leaving) worker.for_thread[regions_.of(offer.to)].push_back(offer);
      worker.handed += leaving.size();
      apply(sift({worker.batch.data(), filled - leaving.size()}, 0, worker.batch.data()), wake);
    };
    for (; waves > 0 && worker.handed < kRoundOffers; --waves) {
      if (const auto waiting = set.waiting_in(region);
          !waiting || waiting->size() > Regions::kMaxSenders)
        return;
      set.take_part(region, worker.senders);
      if (worker.senders.empty()) return;
      expand(
          worker, worker.senders, [&](std::size_t i) { return message_from(worker.senders[i]); },
          flush);
    }
  }

  /// Fills the worker's batch with the senders' offers, and calls `take(count)` whenever it is
  /// full.
  void expand(Worker& worker, std::span<const Vertex> senders, auto&& message_at, auto& take) {
    const auto row_at = [senders](std::size_t i) { return raw(senders[i]); };
    Offer* const batch = worker.batch.data();
    std::size_t in_batch = 0;
    const auto flush = [&](std::size_t filled) {
      if constexpr (GradesMessages<Rule>) {
        if (!best_.empty()) filled = drop_beaten(batch, filled);
      }
      take(filled);
    };
    const auto expand_rows = [&](const EdgeBlock& block, std::size_t begin, std::size_t end) {
      with_weights<UsesWeights<Rule>>(block, [&](auto weight_of) {
        for (std::size_t i = begin; i < std::min(end, begin + kRowsAhead); ++i) {
          block.prefetch_edges<UsesWeights<Rule>>(row_at(i));
        }
        std::size_t filled = in_batch;
        for (std::size_t i = begin; i < end; ++i) {
          if (i + kRowsAhead < end) block.prefetch_edges<UsesWeights<Rule>>(row_at(i + kRowsAhead));
          const Message message = message_at(i);
          const std::uint32_t* const targets = block.neighbors;
          const std::size_t last = block.end(row_at(i));
          for (std::size_t edge = block.begin(row_at(i)); edge < last; edge += kStride) {
            if (filled + kStride > kBatch) flush(std::exchange(filled, 0));
            const std::size_t left = last - edge;
            for (std::size_t j = 0; j < kStride; ++j) {
              const std::size_t at = edge + std::min(j, left - 1);
              batch[filled + j] = {along(rule_, message, weight_of(at)), targets[at]};
            }
            filled += std::min(left, kStride);
          }
        }
        in_batch = filled;
      });
    };
    for_each_stretch(graph_.out_edges(), senders.size(), row_at, worker.edges, expand_rows);
    flush(in_batch);
  }

  Message message_from(Vertex sender) const {
    if constexpr (SendsOwnNumber<Rule>) {
      return graph_.number(sender);
    } else {
      return rule_.send(sender);
    }
  }
  Message loaded_message(std::size_t sender) const {
    return SendsOwnNumber<Rule> ? message_from(senders_[sender]) : messages_[sender];
  }

  /// Takes the offers to targets outside [first, end) out of the batch, and returns them.
  static std::span<const Offer> split_batch(Worker& worker, std::size_t count, std::uint32_t first,
                                            std::uint32_t end) {
    Offer* local = worker.batch.data();
    Offer* remote = worker.remote.data();
    for (std::size_t i = 0; i < count; ++i) {
      const Offer offer = worker.batch[i];
      const bool is_local = offer.to - first < end - first;
      *local = *remote = offer;
      local += is_local;
      remote += !is_local;
    }
    return {worker.remote.data(), remote};
  }

  /// Moves the offers for other ranks from the batch to the outbox, and returns how many are left.
  std::size_t send_remote(Worker& worker, std::size_t count) {
    const std::uint32_t first = graph_.first_number();
    const auto leaving = split_batch(worker, count, first, first + graph_.local_count());
    const std::span<Buffer<Offer>> lists = outbox_.lists();
    for (const Offer& offer : leaving) {
      lists[graph_.placement().owner(VertexNumber{offer.to})].push_back(offer);
    }
    worker.outgoing += leaving.size();
    return count - leaving.size();
  }

  /// Drops the offers that an earlier one has beaten, and returns how many are left.
  std::size_t drop_beaten(Offer* offers, std::size_t count) {
    std::array<std::uint16_t, kBatch> kept;
    std::size_t left = 0;
    for (std::size_t i = 0; i < count; ++i) best_.prefetch(offers[i].to);
    for (std::size_t i = 0; i < count; ++i) {
      kept[left] = i;
      left += !best_.beaten(offers[i].to, rule_.grade(offers[i].message));
    }
    for (std::size_t i = 0; i < left; ++i) {
      offers[i] = offers[kept[i]];
      best_.record(offers[i].to, rule_.grade(offers[i].message));
    }
    return left;
  }

  /// Copies the offers that are wanted to `kept`, and subtracts `origin` from their targets.
  std::span<const Offer> sift(std::span<const Offer> offers, std::uint32_t origin,
                              Offer* kept) const {
    // Testing is a loop of its own, in which no address depends on an earlier result, so its cache
    // misses overlap.
    std::array<bool, kBatch> wanted;
    for (std::size_t i = 0; i < offers.size(); ++i) {
      wanted[i] = wants(rule_, Vertex{offers[i].to - origin}, offers[i].message);
    }
    Offer* out = kept;
    for (std::size_t i = 0; i < offers.size(); ++i) {
      *out = {offers[i].message, offers[i].to - origin};
      out += wanted[i];
    }
    return {kept, out};
  }

  void apply(std::span<const Offer> offers, auto&& wake) {
    std::array<Vertex, kBatch> woken;
    std::size_t count = 0;
    for (const Offer& offer : offers) {
      woken[count] = Vertex{offer.to};
      count += rule_.receive(Vertex{offer.to}, offer.message);
    }
    for (std::size_t i = 0; i < count; ++i) wake(woken[i]);
  }

  void sift_and_apply(std::span<const Offer> offers, std::uint32_t origin, Worker& worker,
                      auto&& wake) {
    for (std::size_t done = 0; done < offers.size(); done += kBatch) {
      const std::size_t count = std::min(kBatch, offers.size() - done);
      apply(sift(offers.subspan(done, count), origin, worker.batch.data()), wake);
    }
  }

  /// A thread owns runs of 512 slots, and so whole cache lines of a Bitset.
  void hand_over(std::span<const Offer> offers) {
    Worker& worker = workers_.mine();
    const std::uint64_t threads = worker.for_thread.size();
    for (const Offer& offer : offers) {
      const std::uint32_t hash = (offer.to >> 9) * static_cast<std::uint32_t>(kGoldenRatio >> 32);
      worker.for_thread[hash * threads >> 32].push_back(offer);
    }
    worker.handed += offers.size();
  }

  template <class Set>
  void apply_handed(Set& set) {
    parallel_for(workers_.size(), [&](std::size_t thread) {
      workers_.for_each([&](Worker& worker) {
        // Sifting again fetches the targets' lines into this core's cache, many at a time.
        sift_and_apply(worker.for_thread[thread], 0, workers_.mine(),
                       [&](Vertex woken) { set.add(woken); });
        worker.for_thread[thread].clear();
      });
    });
    workers_.for_each([](Worker& worker) { worker.handed = 0; });
  }

  /// Takes in offers from another rank.
  template <class Set>
  void accept(std::span<const Offer> offers, Set& set) {
    const std::uint32_t origin = graph_.first_number();
    if (workers_.size() == 1 || offers.size() < kParallelEdges) {
      return sift_and_apply(offers, origin, workers_.mine(), [&](Vertex woken) { set.add(woken); });
    }
    parallel_ranges(offers.size(), kBatch, [&](std::size_t begin, std::size_t end) {
      hand_over(sift(offers.subspan(begin, end - begin), origin, workers_.mine().batch.data()));
    });
    apply_handed(set);
  }

  const Graph& graph_;
  Rule& rule_;
  Buffer<Vertex> taken_;
  std::span<const Vertex> senders_;  // of taken_, those at work
  std::span<const Vertex> waiting_;  // and those after them
  Buffer<Message> messages_;         // beside senders_
  std::atomic<std::size_t> next_sender_ = 0;
  std::size_t task_senders_ = 1;
  bool threaded_ = false;
  bool started_ = false;
  BestGrades best_;
  PerThread<Worker> workers_;
  Outbox<Offer> outbox_;
  Regions regions_{graph_};
};

}  // namespace graphbsp::detail
