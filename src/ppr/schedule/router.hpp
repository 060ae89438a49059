// Carries records between the ranks' copies of a channel. All channels share one exchange a
// superstep.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <span>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/split.hpp"
#include "graphbsp/graph/graph.hpp"

namespace graphbsp::ppr {

/// The records that have come for one attempt or cohort. Their type depends on its stage.
struct Channel {
  std::uint32_t address = 0;  // the same on every rank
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

/// Safe from many threads, for different channels.
class Router {
 public:
  explicit Router(const Graph& graph) : graph_(graph), outbox_(graph.comm()) {}

  /// `message` arrives in one piece. It must not lie in the channel.
  void send(int rank, Channel& channel, std::span<const std::byte> message);

  /// Sends each record of the channel to the owner of its `vertex`. This rank's own stay.
  template <class T>
  void scatter(Channel& channel) {
    if (graph_.comm().size() == 1) return;
    const std::span<T> records = channel.records<T>();
    Channel& spare = spare_.mine();
    spare.bytes.clear();
    std::span<T> own;
    const auto take = [&](int rank, std::span<T> part) {
      if (rank == graph_.comm().rank()) {
        own = part;
      } else {
        send(rank, channel, std::as_bytes(part));
      }
    };
    split_by_range(
        records, spare.extend<T>(records.size()), graph_.placement().numbers(), 0,
        graph_.comm().size(), [](const T& record) { return raw(record.vertex); }, take);
    if (!own.empty()) std::memmove(records.data(), own.data(), own.size_bytes());
    channel.bytes.resize(own.size_bytes());
  }

  /// Collective.
  void deliver(const std::function<Channel&(std::uint32_t address)>& channel_at);

 private:
  /// Precedes each message on the wire. Messages are padded to a multiple of its size.
  struct Envelope {
    std::uint32_t address;
    std::uint32_t bytes;
  };

  const Graph& graph_;
  Outbox<Envelope> outbox_;
  PerThread<Channel> spare_;
};

}  // namespace graphbsp::ppr
