// Carries records between the ranks' copies of a channel. All channels share one exchange a
// superstep.
//
// A cohort's messages for one rank travel as one bundle. The receiver only notes where each bundle
// lies, and the thread that works on the cohort unpacks it, so no thread copies for all.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/graph/graph.hpp"
#include "src/ppr/records.hpp"

namespace graphbsp::ppr {

/// The records that have come for one attempt or cohort. Their type depends on its stage.
struct Channel {
  // Its address, which is the same on every rank.
  std::uint32_t cohort = 0;
  std::uint32_t index = 0;
  Buffer<std::byte> bytes;

  template <class T>
  std::span<T> records() {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  /// Adds `count` records with no value yet, and returns the first.
  template <class T>
  T* extend(std::size_t count) {
    return reinterpret_cast<T*>(bytes.extend(count * sizeof(T)));
  }
  template <class T>
  void push_back(const T& record) {
    *extend<T>(1) = record;
  }
  /// Drops the records from `end` on.
  void truncate(const void* end) { bytes.truncate(static_cast<const std::byte*>(end)); }
};

/// Takes records from the front of a message.
class MessageReader {
 public:
  explicit MessageReader(std::span<const std::byte> bytes) : bytes_(bytes) {}

  bool empty() const { return bytes_.empty(); }
  template <class T>
  std::span<const T> take(std::size_t count) {
    const std::span<const T> records = records_in<T>(bytes_.first(count * sizeof(T)));
    bytes_ = bytes_.subspan(count * sizeof(T));
    return records;
  }
  template <class T>
  const T& take() {
    return take<T>(1).front();
  }

 private:
  std::span<const std::byte> bytes_;
};

/// The messages that one thread of one rank sent to a cohort.
using Bundle = std::span<const std::uint32_t>;

/// Safe from many threads, for different cohorts. A message is a multiple of four bytes.
class Router {
 public:
  explicit Router(const Graph& graph)
      : graph_(graph), outbox_(graph.comm()), by_owner_(graph.comm(), graph.comm(), graph.comm()) {}

  /// `message` arrives in one piece, on a lone rank at once. It must not lie in the channel.
  void send(int rank, Channel& channel, std::span<const std::byte> message);

  /// Sends each record of the channel to the owner of its vertex.
  template <class T>
  void scatter(Channel& channel) {
    if (graph_.comm().size() == 1) return;
    constexpr std::size_t kPiece = 1 << 14;  // records; they stay in the cache until they are sent
    Outbox<T>& by_owner = std::get<Outbox<T>>(by_owner_);
    for (std::span<const T> rest = channel.records<T>(); !rest.empty();) {
      const std::span<const T> piece = rest.first(std::min(kPiece, rest.size()));
      rest = rest.subspan(piece.size());
      const auto key = [](const T& record) { return raw(vertex_of(record)); };
      for (const int rank : by_owner.route(piece, graph_.placement().numbers(), key)) {
        send(rank, channel, std::as_bytes(by_owner.to(rank).span()));
        by_owner.to(rank).clear();
      }
    }
    channel.bytes.clear();
  }

  /// Collective. The bundles are valid until the next call.
  void deliver(const std::function<void(std::uint32_t cohort, Bundle)>& take);
  /// Appends each message of the bundle to `channel_at(its channel's index)`.
  static void unpack(Bundle bundle, auto channel_at) {
    for_each_framed(bundle, [&](std::uint32_t index, Bundle message) {
      channel_at(index).bytes.append(std::as_bytes(message));
    });
  }

 private:
  /// A bundle, and each message in it, begins with two words: its address and its length.
  static void for_each_framed(Bundle words, const auto& visit) {
    for (; !words.empty(); words = words.subspan(2 + std::size_t{words[1]})) {
      visit(words[0], words.subspan(2, words[1]));
    }
  }

  const Graph& graph_;
  Outbox<std::uint32_t> outbox_;
  PerThread<std::vector<std::size_t>> last_bundles_;  // by rank: where it begins in the outbox
  Inbox<std::uint32_t> inbox_;
  std::tuple<Outbox<Visit>, Outbox<Walker>, Outbox<VertexNumber>> by_owner_;
};

}  // namespace graphbsp::ppr
