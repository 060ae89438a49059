// The exchange for plain records, which travel as raw bytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/parallel.hpp"

namespace graphbsp {

/// Records on their way out, a list for each thread and destination.
template <class T>
class Outbox {
 public:
  explicit Outbox(const Communicator& comm) {
    threads_.for_each([&](Lists& thread) { thread.lists.resize(comm.size()); });
  }

  /// The calling thread's lists, by rank. Fetch them once, outside a hot loop.
  std::span<Buffer<T>> lists() { return threads_.mine().lists; }
  Buffer<T>& to(int rank) { return lists()[rank]; }

  /// Adds each record to the list of the rank in whose range its `key` lies. Returns the ranks that
  /// got any, until the thread's next call. Ranks that get nothing cost nothing.
  template <class Key>
  std::span<const int> route(std::span<const T> records, const RangeIndex& ranks, Key key) {
    Lists& mine = threads_.mine();
    mine.reached.clear();
    if (records.empty()) return {};
    if (ranks.size() == 1) {
      mine.lists[mine.reached.emplace_back(0)].append(records);
    } else if (ranks.size() == 2) {
      mine.route_two_ways(records, ranks.begin(1), key);
    } else {
      mine.route(records, ranks, key);
    }
    return mine.reached;
  }

  std::vector<Parcel> parcels() {
    std::vector<Parcel> all;
    threads_.for_each([&](const Lists& thread) {
      for (std::size_t rank = 0; rank < thread.lists.size(); ++rank) {
        if (thread.lists[rank].empty()) continue;
        all.push_back({static_cast<int>(rank), std::as_bytes(thread.lists[rank].span())});
      }
    });
    return all;
  }

  void clear() {
    threads_.for_each([](Lists& thread) {
      for (Buffer<T>& list : thread.lists) list.clear();
    });
  }

 private:
  struct Lists {
    /// The unused room of a list while records are routed, and null at other times.
    struct Room {
      T* next = nullptr;
      T* end = nullptr;
    };

    template <class Key>
    void route(std::span<const T> records, const RangeIndex& ranks, Key key) {
      rooms.resize(lists.size());
      Room* const room_of = rooms.data();
      for (const T record : records) {
        const std::uint32_t rank = ranks.find(key(record));
        Room& room = room_of[rank];
        if (room.next == room.end) [[unlikely]] {
          make_room(rank);
        }
        *room.next++ = record;
      }
      for (const int rank : reached) lists[rank].truncate(std::exchange(rooms[rank], {}).next);
    }

    [[gnu::noinline]] void make_room(std::uint32_t rank) {
      constexpr std::size_t kLeastRoom = 16;
      Buffer<T>& list = lists[rank];
      if (rooms[rank].next == nullptr) reached.push_back(static_cast<int>(rank));
      const std::size_t count = std::max(list.capacity() - list.size(), kLeastRoom);
      T* const first = list.extend(count);
      rooms[rank] = {first, first + count};
    }

    /// Twice as fast as `route`, since both positions stay in registers.
    template <class Key>
    void route_two_ways(std::span<const T> records, std::uint32_t border, Key key) {
      T* const low = lists[0].extend(records.size());
      T* const high = lists[1].extend(records.size());
      std::size_t lows = 0;
      for (std::size_t i = 0; i < records.size(); ++i) {
        const T record = records[i];
        low[lows] = high[i - lows] = record;
        lows += key(record) < border;
      }
      lists[0].truncate(low + lows);
      lists[1].truncate(high + (records.size() - lows));
      if (lows > 0) reached.push_back(0);
      if (lows < records.size()) reached.push_back(1);
    }

    std::vector<Buffer<T>> lists;
    std::vector<Room> rooms;
    std::vector<int> reached;
  };

  PerThread<Lists> threads_;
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
  const auto place = [&](std::span<const std::uint64_t> bytes_from) {
    std::vector<std::size_t>& first = inbox.first_from;
    first.assign(1, 0);
    for (const std::uint64_t bytes : bytes_from) first.push_back(first.back() + bytes / sizeof(T));
    inbox.records.clear();
    inbox.records.resize(first.back());
    return reinterpret_cast<std::byte*>(inbox.records.data());
  };
  return comm.exchange(parcels, sizeof(T), {{}, {}, std::cref(place)}, votes, site);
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
