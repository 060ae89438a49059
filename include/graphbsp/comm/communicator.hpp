// The ranks of a run, and the one exchange through which they talk.
//
// Every collective call begins with the same small all-reduce, the roll call. A rank that fails
// therefore has something to join, whatever the others are about to do: see `together`. Ranks that
// are in different calls find that out there too, and throw an error that names both.
//
// The ranks may form teams, each with a communicator of its own and a copy of the graph. Teams run
// their supersteps apart, and meet in the collective calls of the communicator that formed them.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <vector>

#include "graphbsp/core/range_index.hpp"

namespace graphbsp {

/// Where a collective was called, for the error if the ranks are not all in the same one.
using CallSite = std::source_location;

/// Numbers that ride in an exchange's roll call, to be reduced over all ranks at no further cost.
/// "No work left" is a sum of zero.
struct Votes {
  std::array<std::uint64_t, 3> sum{};
  std::uint64_t min = UINT64_MAX;
};

/// Requests that one rank raises and that all ranks learn of in the same exchange.
enum class Flag : std::uint32_t { kStop = 1, kCheckpoint = 2 };

/// Running totals for this rank.
struct Traffic {
  std::uint64_t exchanges = 0;
  std::uint64_t messages_sent = 0;  // to other ranks, roll calls and sizes aside
  std::uint64_t bytes_sent = 0;
  double seconds_waiting = 0;  // for the slowest rank to arrive
  double seconds_exchanging = 0;
};

/// Whole records for one rank. They must stay in place until the exchange returns.
struct Parcel {
  int rank;
  std::span<const std::byte> bytes;
};

struct Delivery {
  /// Optional; called first, with the bytes that each rank is about to deliver.
  std::function<void(std::span<const std::uint64_t>)> expect;
  /// Called for each slice of whole records. One sender's slices come in order; this rank's own
  /// come first, while the others travel. It must not communicate.
  std::function<void(int sender, std::span<const std::byte>)> receive;
  /// Optional, in place of both. Gets the same sizes as `expect`, and returns room for all of them.
  /// The bytes then arrive there in the order of their senders, and are not copied again.
  std::function<std::byte*(std::span<const std::uint64_t>)> place{};
};

class Communicator {
 public:
  /// This process alone, which needs no MPI.
  Communicator();
  /// Works on a duplicate of `ranks`, so that the caller's own messages are never disturbed.
  explicit Communicator(MPI_Comm ranks);
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  /// The ranks that share this rank's node, itself included, in rising order.
  const std::vector<int>& node_ranks() const;

  /// The same ranks, numbered so that each node's are consecutive. Rank 0 stays rank 0.
  std::unique_ptr<Communicator> by_node();
  /// Makes each range of ranks a team, once. `together` here then covers the teams' calls too.
  void form_teams(RangeIndex teams);
  /// The next four are not collective. Until teams are formed, all ranks are one team.
  const RangeIndex& teams() const;
  Communicator& team();
  /// Of a team: the communicator that formed it. Of any other: itself.
  Communicator& all_teams();
  bool in_first_team() { return all_teams().rank() == rank_; }

  /// Runs `work` on every rank. If it throws on any, all ranks leave it at their next collective
  /// call and throw the same Error, that of the lowest failed rank. Destructors inside `work` must
  /// not communicate, and nothing inside may catch an error from a collective call and go on.
  /// Calls nest: an error on a communicator of some of these ranks ends the work of all.
  void together(const std::function<void()>& work);

  /// The exchange; exchange.hpp has its typed forms. Ranks that get nothing are sent nothing but
  /// a size, and a receiver holds at most two rounds at a time.
  Votes exchange(std::span<const Parcel> parcels, std::size_t record_bytes,
                 const Delivery& delivery, const Votes& votes = {},
                 CallSite site = CallSite::current());
  void set_round_bytes(std::size_t bytes);

  Votes vote(const Votes& votes, CallSite site = CallSite::current());
  void barrier(CallSite site = CallSite::current());
  std::uint64_t sum(std::uint64_t value, CallSite site = CallSite::current());
  std::uint64_t min(std::uint64_t value, CallSite site = CallSite::current());
  std::uint64_t max(std::uint64_t value, CallSite site = CallSite::current());
  bool any(bool value, CallSite site = CallSite::current());
  /// Replaces each element by its sum over the ranks.
  void sum_each(std::span<std::uint64_t> values, CallSite site = CallSite::current());
  /// Every rank's value, by rank.
  std::vector<std::uint64_t> all_gather(std::uint64_t value, CallSite site = CallSite::current());
  /// Every rank's bytes, end to end. `first_from` has where each rank's begin in `all`, and the
  /// end.
  void all_gather(std::span<const std::byte> mine, std::span<const std::size_t> first_from,
                  std::byte* all, CallSite site = CallSite::current());
  /// An exclusive prefix sum: returns `end` plus the counts of all lower ranks, and then adds the
  /// total to `end`.
  std::uint64_t allot(std::uint64_t count, std::uint64_t& end, CallSite site = CallSite::current());
  std::string broadcast(std::string bytes, int root = 0, CallSite site = CallSite::current());

  void raise(Flag flag);
  /// Whether an exchange has carried the flag since it was last taken. The same on every rank.
  bool take(Flag flag);

  const Traffic& traffic() const;

 private:
  struct State;
  /// As MPI_Comm_split: a communicator of the ranks that give the same `group`, ordered by `key`.
  static std::unique_ptr<Communicator> split(State& parent, int group, int key);

  std::unique_ptr<State> state_;
  int rank_;
  int size_;
};

}  // namespace graphbsp
