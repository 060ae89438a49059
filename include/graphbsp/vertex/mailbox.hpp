// Carries messages of one type to any vertex. Plain records travel as they are; other types go
// through Boost.Serialization, for which the program includes graphbsp/core/serialize.hpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "graphbsp/checkpoint/state.hpp"
#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/sort.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

template <class Message>
class Mailbox {
  static constexpr bool kPlain = std::is_trivially_copyable_v<Message>;

 public:
  explicit Mailbox(const Graph& graph)
      : graph_(graph), envelopes_(graph.comm()), bodies_(graph.comm()), place_(graph, 0) {}

  /// Safe from many threads, if all messages from one vertex are sent by one thread.
  void send(Vertex from, VertexNumber to, const Message& message) {
    send(from, std::span(&to, 1), message);
  }
  void send(Vertex from, std::span<const VertexNumber> targets, const Message& message);

  /// Collective. Replaces the delivered messages by those sent since, and returns how many there
  /// are on all ranks.
  std::uint64_t deliver();

  /// The vertices that have messages, in rising order.
  std::span<const Vertex> recipients() const { return recipients_; }
  /// In the order of the senders' internal numbers, and then in the order of sending.
  std::span<const Message> messages(Vertex vertex) const {
    const std::uint32_t place = place_[vertex];
    if (place >= recipients_.size() || recipients_[place] != vertex) return {};
    return {messages_.data() + bounds_[place], messages_.data() + bounds_[place + 1]};
  }

  /// Saves the delivered messages, so deliver before a superstep ends.
  void keep_in(State& state);

 private:
  struct Extent {
    std::uint64_t offset;  // known on arrival
    std::uint64_t bytes;
  };
  struct Envelope {
    VertexNumber to;
    VertexNumber from;
    std::conditional_t<kPlain, Message, Extent> content;
  };

  void forget_delivered() {
    recipients_.clear();
    messages_.clear();
    bounds_.assign(1, 0);
  }
  void add_recipient(Vertex vertex, std::size_t end_of_messages) {
    place_[vertex] = recipients_.size();
    recipients_.push_back(vertex);
    bounds_.push_back(end_of_messages);
  }
  void sort_envelopes();

  const Graph& graph_;
  Outbox<Envelope> envelopes_;
  Outbox<char> bodies_;
  Inbox<Envelope> arrived_;
  Buffer<std::uint64_t> order_;  // recipient << 32 | place in arrived_

  std::conditional_t<kPlain, Buffer<Message>, std::vector<Message>> messages_;
  Buffer<Vertex> recipients_;
  Buffer<std::uint64_t> bounds_{1, 0};  // of each recipient's messages
  VertexArray<std::uint32_t> place_;    // in recipients_; stale for other vertices
};

template <class Message>
void Mailbox<Message>::send(Vertex from, std::span<const VertexNumber> targets,
                            const Message& message) {
  std::string body;
  if constexpr (!kPlain) {
    if (!targets.empty()) body = to_bytes(message);
  }
  const std::span<Buffer<Envelope>> envelopes = envelopes_.lists();
  for (const VertexNumber to : targets) {
    if (raw(to) >= graph_.facts().vertices) throw failure("a message is addressed to no vertex");
    const int owner = graph_.placement().owner(to);
    if constexpr (kPlain) {
      envelopes[owner].push_back({to, graph_.number(from), message});
    } else {
      envelopes[owner].push_back({to, graph_.number(from), {0, body.size()}});
      bodies_.to(owner).append(body);
    }
  }
}

template <class Message>
void Mailbox<Message>::sort_envelopes() {
  const Buffer<Envelope>& envelopes = arrived_.records;
  if (envelopes.size() > UINT32_MAX) {
    throw failure("a rank got {} messages at once; the limit is {}", envelopes.size(), UINT32_MAX);
  }
  order_.resize(envelopes.size());
  for (std::size_t i = 0; i < envelopes.size(); ++i) {
    order_[i] = std::uint64_t{raw(graph_.local(envelopes[i].to))} << 32 | i;
  }
  sort_keys(order_);
  for (std::size_t i = 0; i < order_.size(); ++i) {
    if (i + 1 < order_.size() && order_[i + 1] >> 32 == order_[i] >> 32) continue;
    add_recipient(static_cast<Vertex>(order_[i] >> 32), i + 1);
  }
}

template <class Message>
std::uint64_t Mailbox<Message>::deliver() {
  forget_delivered();
  exchange_into(graph_.comm(), envelopes_.parcels(), arrived_);
  envelopes_.clear();
  Inbox<char> bodies;
  if constexpr (!kPlain) {
    bodies = exchange_all(graph_.comm(), bodies_);
    std::uint64_t offset = 0;
    for (Envelope& envelope : arrived_.records) {
      envelope.content.offset = std::exchange(offset, offset + envelope.content.bytes);
    }
  }
  sort_envelopes();

  messages_.resize(order_.size());
  const auto envelope = [&](std::uint64_t key) -> const Envelope& {
    return arrived_.records[key & UINT32_MAX];
  };
  const auto earlier = [&](std::uint64_t a, std::uint64_t b) {
    return std::pair(envelope(a).from, a) < std::pair(envelope(b).from, b);
  };
  constexpr std::size_t kGrain = 512;
  parallel_ranges(recipients_.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      std::uint64_t* const first = order_.data() + bounds_[i];
      std::uint64_t* const last = order_.data() + bounds_[i + 1];
      if (!std::is_sorted(first, last, earlier)) std::sort(first, last, earlier);
    }
    for (std::size_t i = bounds_[begin]; i < bounds_[end]; ++i) {
      const auto& content = envelope(order_[i]).content;
      if constexpr (kPlain) {
        messages_[i] = content;
      } else {
        from_bytes(std::string(bodies.records.data() + content.offset, content.bytes),
                   messages_[i]);
      }
    }
  });
  return graph_.comm().sum(messages_.size());
}

template <class Message>
void Mailbox<Message>::keep_in(State& state) {
  const auto save = [this](Vertex vertex) -> std::string {
    const std::span<const Message> mail = messages(vertex);
    if (mail.empty()) return {};
    if constexpr (kPlain) {
      return {reinterpret_cast<const char*>(mail.data()), mail.size_bytes()};
    } else {
      return to_bytes(std::vector<Message>(mail.begin(), mail.end()));
    }
  };
  const auto load = [this](Vertex vertex, std::string bytes) {
    if (bytes.empty()) return;
    if constexpr (kPlain) {
      std::memcpy(messages_.extend(bytes.size() / sizeof(Message)), bytes.data(), bytes.size());
    } else {
      std::vector<Message> mail;
      from_bytes(std::move(bytes), mail);
      std::move(mail.begin(), mail.end(), std::back_inserter(messages_));
    }
    add_recipient(vertex, messages_.size());
  };
  state.before_restore.emplace_back([this] { forget_delivered(); });
  state.per_vertex_bytes(save, load);
}

}  // namespace graphbsp
