// The exchange for plain records, which travel as raw bytes.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/split.hpp"

namespace graphbsp {

/// Records on their way out, a list for each thread and destination.
template <class T>
class Outbox {
 public:
  explicit Outbox(const Communicator& comm) {
    lists_.for_each([&](auto& lists) { lists.resize(comm.size()); });
  }

  /// The calling thread's lists, by rank. Fetch them once, outside a hot loop.
  std::span<Buffer<T>> lists() { return lists_.mine(); }
  Buffer<T>& to(int rank) { return lists()[rank]; }

  /// Adds each record to the list of the rank in whose range its `key` lies. Reorders `records`.
  template <class Key>
  void route(std::span<T> records, const RangeIndex& ranks, Key key) {
    Buffer<T>& spare = spare_.mine();
    spare.resize(ranks.size() > 1 ? records.size() : 0);
    split_by_range(records, spare.data(), ranks, 0, static_cast<int>(ranks.size()), key,
                   [&](int rank, std::span<const T> part) { to(rank).append(part); });
  }

  std::vector<Parcel> parcels() {
    std::vector<Parcel> all;
    lists_.for_each([&](auto& lists) {
      for (std::size_t rank = 0; rank < lists.size(); ++rank) {
        if (lists[rank].empty()) continue;
        all.push_back({static_cast<int>(rank), std::as_bytes(lists[rank].span())});
      }
    });
    return all;
  }

  void clear() {
    lists_.for_each([](auto& lists) {
      for (Buffer<T>& list : lists) list.clear();
    });
  }

 private:
  PerThread<std::vector<Buffer<T>>> lists_;
  PerThread<Buffer<T>> spare_;
};

/// All records that an exchange delivered, in the order of their senders.
template <class T>
struct Inbox {
  Buffer<T> records;
  std::vector<std::size_t> first_from;  // by rank, and the total last

  std::span<const T> from(int rank) const {
    return records.span().subspan(first_from[rank], first_from[rank + 1] - first_from[rank]);
  }
};

/// Calls `receive(sender, span of records)` slice by slice, in bounded memory.
template <class T, class Receive>
Votes exchange(Communicator& comm, std::span<const Parcel> parcels, Receive&& receive,
               const Votes& votes = {}, CallSite site = CallSite::current()) {
  const auto typed = [&](int sender, std::span<const std::byte> bytes) {
    receive(sender, records_in<T>(bytes));
  };
  return comm.exchange(parcels, sizeof(T), {.expect = {}, .receive = std::cref(typed)}, votes,
                       site);
}

/// The same from an outbox, which it empties. `receive` must not add to that outbox.
template <class T, class Receive>
Votes exchange(Communicator& comm, Outbox<T>& outbox, Receive&& receive, const Votes& votes = {},
               CallSite site = CallSite::current()) {
  const Votes total = exchange<T>(comm, outbox.parcels(), receive, votes, site);
  outbox.clear();
  return total;
}

/// Replaces the contents of `inbox` by everything that is sent to this rank.
template <class T>
Votes exchange_into(Communicator& comm, std::span<const Parcel> parcels, Inbox<T>& inbox,
                    const Votes& votes = {}, CallSite site = CallSite::current()) {
  std::vector<std::size_t> next;
  const auto expect = [&](std::span<const std::uint64_t> bytes_from) {
    next.assign(1, 0);
    for (const std::uint64_t bytes : bytes_from) next.push_back(next.back() + bytes / sizeof(T));
    inbox.first_from = next;
    inbox.records.clear();
    inbox.records.resize(next.back());
  };
  const auto receive = [&](int sender, std::span<const std::byte> bytes) {
    std::memcpy(static_cast<void*>(&inbox.records[next[sender]]), bytes.data(), bytes.size());
    next[sender] += bytes.size() / sizeof(T);
  };
  return comm.exchange(parcels, sizeof(T), {std::cref(expect), std::cref(receive)}, votes, site);
}

template <class T>
Inbox<T> exchange_all(Communicator& comm, Outbox<T>& outbox, CallSite site = CallSite::current()) {
  Inbox<T> inbox;
  exchange_into(comm, outbox.parcels(), inbox, {}, site);
  outbox.clear();
  return inbox;
}

/// Every rank's records, on every rank.
template <class T>
Inbox<T> all_gather(Communicator& comm, std::span<const T> mine,
                    CallSite site = CallSite::current()) {
  Inbox<T> inbox{{}, {0}};
  std::vector<std::size_t> first_byte{0};
  for (const std::uint64_t count : comm.all_gather(mine.size(), site)) {
    inbox.first_from.push_back(inbox.first_from.back() + count);
    first_byte.push_back(inbox.first_from.back() * sizeof(T));
  }
  inbox.records.resize(inbox.first_from.back());
  comm.all_gather(std::as_bytes(mine), first_byte,
                  reinterpret_cast<std::byte*>(inbox.records.data()), site);
  return inbox;
}

/// Every rank's records, on `root` alone.
template <class T>
Inbox<T> gather(Communicator& comm, std::span<const T> mine, int root = 0,
                CallSite site = CallSite::current()) {
  const Parcel parcel{root, std::as_bytes(mine)};
  Inbox<T> inbox;
  exchange_into(comm, {&parcel, 1}, inbox, {}, site);
  return inbox;
}

/// Puts each question to the rank `owner_of(question)`, where `answer(question)` is called, perhaps
/// on many threads. Returns the answers in the order of the questions.
template <class Question, class OwnerOf, class Answer>
auto ask_owners(Communicator& comm, std::span<const Question> questions, OwnerOf&& owner_of,
                Answer&& answer, CallSite site = CallSite::current()) {
  using Reply = std::invoke_result_t<Answer, const Question&>;
  const auto answer_all = [&](std::span<const Question> asked) {
    constexpr std::size_t kGrain = 2048;
    Buffer<Reply> replies(asked.size());
    parallel_ranges(replies.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) replies[i] = answer(asked[i]);
    });
    return replies;
  };
  if (comm.size() == 1) return answer_all(questions);

  Outbox<Question> outbox(comm);
  const std::span<Buffer<Question>> lists = outbox.lists();
  for (const Question& question : questions) lists[owner_of(question)].push_back(question);
  const Inbox<Question> asked = exchange_all(comm, outbox, site);

  const Buffer<Reply> replies = answer_all(asked.records);
  std::vector<Parcel> parcels(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    const auto part = replies.span().subspan(asked.first_from[rank], asked.from(rank).size());
    parcels[rank] = {rank, std::as_bytes(part)};
  }
  Inbox<Reply> answered;
  exchange_into(comm, parcels, answered, {}, site);

  Buffer<Reply> in_order(questions.size());
  for (std::size_t i = 0; i < questions.size(); ++i) {
    in_order[i] = answered.records[answered.first_from[owner_of(questions[i])]++];
  }
  return in_order;
}

}  // namespace graphbsp
