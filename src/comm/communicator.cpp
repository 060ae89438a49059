#include "graphbsp/comm/communicator.hpp"

#undef OMPI_SKIP_MPICXX  // Boost.MPI defines it again, with another value

#include <algorithm>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <new>
#include <optional>
#include <utility>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/ids.hpp"
#include "src/comm/roll_call.hpp"
#include "src/comm/transfer.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kMaxBytesPerCall = kGiB;  // MPI's counts are ints

// Not MPI_Comm_split_type, which crashes Open MPI 4.1 when Slurm's nodes share a host.
std::vector<int> ranks_on_my_node(const boost::mpi::communicator& world) {
  if (!world) return {0};
  const std::uint64_t mine = std::hash<std::string>()(boost::mpi::environment::processor_name());
  std::vector<std::uint64_t> hosts(world.size());
  check_mpi(MPI_Allgather(&mine, 1, MPI_UINT64_T, hosts.data(), 1, MPI_UINT64_T, world));
  std::vector<int> ranks;
  for (int rank = 0; rank < world.size(); ++rank) {
    if (hosts[rank] == mine) ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace

struct Communicator::State {
  /// MPI_COMM_NULL is this process alone. A single rank makes no MPI call after this one.
  explicit State(MPI_Comm ranks)
      : world(ranks, boost::mpi::comm_duplicate),
        rank(world ? world.rank() : 0),
        size(world ? world.size() : 1),
        node_ranks(ranks_on_my_node(world)),
        transfer(world, rank, size),
        roll_call(world, rank, size),
        bytes_from(size),
        teams({0, static_cast<std::uint32_t>(size)}) {
    // Each round waits for a handshake. Across nodes that costs more than outgrowing the cache
    // does, so rounds are longer there.
    if (std::ssize(node_ranks) < size) transfer.set_round_bytes(4 * kMiB);
  }

  /// Begins a collective. Throws if a rank has failed, or is in another one.
  RollCall::Answer begin(const Call& call, const Votes& votes = {}, bool sends = false) {
    // A rank that has failed cannot know whether its team's next call is the team's own or one of
    // all teams. So both begin with the team's roll call.
    if (team) team->state_->hold({Collective::kMeeting, 0, call.site}, {}, false, nullptr);
    return hold(call, votes, sends, nullptr);
  }

  /// The roll call at the end of `together`. An error reaches this rank's team first, unless it has
  /// come from there, and then the other teams.
  void end(std::optional<Error> error, bool team_knows) {
    try {
      if (team && !team_knows) team->state_->end(error, false);
    } catch (const AgreedError& thrown) {
      error = thrown;
    }
    hold({Collective::kEnd}, {}, false, error ? &*error : nullptr);
  }

  RollCall::Answer hold(const Call& call, const Votes& votes, bool sends, const Error* error) {
    ++traffic.exchanges;
    const double start = size > 1 ? now() : 0;
    const RollCall::Answer all =
        roll_call.hold(call, {votes, std::exchange(raised, 0), sends}, error);
    if (size > 1) traffic.seconds_waiting += now() - start;
    carried |= all.flags;
    return all;
  }

  /// The rest of a collective, once the roll call has shown that all ranks are in it.
  template <class Move>
  void move_data(Move&& move) {
    if (size == 1) return;
    const double start = now();
    move();
    traffic.seconds_exchanging += now() - start;
  }

  boost::mpi::communicator world;
  int rank;
  int size;
  std::vector<int> node_ranks;
  Transfer transfer;
  RollCall roll_call;
  std::vector<std::uint64_t> bytes_from;
  std::uint32_t raised = 0;
  std::uint32_t carried = 0;
  Traffic traffic;
  RangeIndex teams;
  std::unique_ptr<Communicator> team;  // null where all are one team
  Communicator* formed_by = nullptr;
};

Communicator::Communicator() : Communicator(MPI_COMM_NULL) {}

Communicator::Communicator(MPI_Comm ranks)
    : state_(std::make_unique<State>(ranks)), rank_(state_->rank), size_(state_->size) {}

Communicator::~Communicator() = default;

const std::vector<int>& Communicator::node_ranks() const { return state_->node_ranks; }
const Traffic& Communicator::traffic() const { return state_->traffic; }
void Communicator::set_round_bytes(std::size_t bytes) { state_->transfer.set_round_bytes(bytes); }

std::unique_ptr<Communicator> Communicator::split(State& parent, int group, int key) {
  parent.begin({Collective::kBarrier, 0, CallSite::current()});
  if (parent.size == 1) return std::make_unique<Communicator>();
  return std::make_unique<Communicator>(parent.world.split(group, key));
}

std::unique_ptr<Communicator> Communicator::by_node() {
  return split(*state_, 0, node_ranks().front());
}

void Communicator::form_teams(RangeIndex teams) {
  if (teams.size() == 1) return;
  state_->team = split(*state_, static_cast<int>(teams.find(rank_)), rank_);
  state_->team->state_->formed_by = this;
  state_->teams = std::move(teams);
}

const RangeIndex& Communicator::teams() const { return state_->teams; }
Communicator& Communicator::team() { return state_->team ? *state_->team : *this; }
Communicator& Communicator::all_teams() {
  return state_->formed_by != nullptr ? *state_->formed_by : *this;
}

void Communicator::together(const std::function<void()>& work) {
  std::optional<Error> error;
  bool team_knows = false;
  try {
    work();
  } catch (const AgreedError& thrown) {
    if (state_->roll_call.agreed_on(thrown)) throw;
    error = thrown;  // only the ranks of another communicator know of it so far
    team_knows = state_->team && state_->team->state_->roll_call.agreed_on(thrown);
  } catch (const Error& thrown) {
    error = thrown;
  } catch (const std::bad_alloc&) {
    error = failure("out of memory on rank {}", rank_);
  } catch (const std::exception& thrown) {
    error = failure("{}", thrown.what());
  } catch (...) {
    error = failure("an unknown exception on rank {}", rank_);
  }
  state_->end(error, team_knows);
}

Votes Communicator::exchange(std::span<const Parcel> parcels, std::size_t record_bytes,
                             const Delivery& delivery, const Votes& votes, CallSite site) {
  State& state = *state_;
  const std::span<const std::uint64_t> bytes_to = state.transfer.prepare(parcels, record_bytes);
  const bool sends = std::ranges::any_of(
      parcels, [&](const Parcel& parcel) { return parcel.rank != rank_ && !parcel.bytes.empty(); });
  const RollCall::Answer all =
      state.begin({Collective::kExchange, record_bytes, site}, votes, sends);
  if (all.sends) {
    state.move_data([&] {
      check_mpi(MPI_Alltoall(bytes_to.data(), 1, MPI_UINT64_T, state.bytes_from.data(), 1,
                             MPI_UINT64_T, state.world));
    });
  } else {
    std::ranges::copy(bytes_to, state.bytes_from.begin());  // all zeros, but for this rank's own
  }
  state.transfer.run(parcels, state.bytes_from, delivery, state.traffic);
  return all.votes;
}

Votes Communicator::vote(const Votes& votes, CallSite site) {
  return state_->begin({Collective::kVote, 0, site}, votes).votes;
}

void Communicator::barrier(CallSite site) { state_->begin({Collective::kBarrier, 0, site}); }

std::uint64_t Communicator::sum(std::uint64_t value, CallSite site) {
  return state_->begin({Collective::kSum, 0, site}, {.sum = {value}}).votes.sum[0];
}

std::uint64_t Communicator::min(std::uint64_t value, CallSite site) {
  return state_->begin({Collective::kMin, 0, site}, {.min = value}).votes.min;
}

std::uint64_t Communicator::max(std::uint64_t value, CallSite site) {
  return ~state_->begin({Collective::kMax, 0, site}, {.min = ~value}).votes.min;
}

bool Communicator::any(bool value, CallSite site) {
  return state_->begin({Collective::kAny, 0, site}, {.sum = {value ? 1U : 0U}}).votes.sum[0] > 0;
}

void Communicator::sum_each(std::span<std::uint64_t> values, CallSite site) {
  state_->begin({Collective::kSumEach, values.size(), site});
  state_->move_data([&] {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                            MPI_UINT64_T, MPI_SUM, state_->world));
  });
}

std::vector<std::uint64_t> Communicator::all_gather(std::uint64_t value, CallSite site) {
  std::vector<std::uint64_t> values(size_, value);
  state_->begin({Collective::kAllGather, 0, site});
  state_->move_data([&] {
    check_mpi(
        MPI_Allgather(&value, 1, MPI_UINT64_T, values.data(), 1, MPI_UINT64_T, state_->world));
  });
  return values;
}

void Communicator::all_gather(std::span<const std::byte> mine,
                              std::span<const std::size_t> first_from, std::byte* all,
                              CallSite site) {
  std::vector<int> counts(size_);
  std::vector<int> starts(size_);
  state_->begin({Collective::kAllGatherBytes, first_from.back(), site});
  std::ranges::copy(mine, all + first_from[rank_]);
  state_->move_data([&] {
    for (std::size_t first = 0; first < first_from.back(); first += kMaxBytesPerCall) {
      const auto within = [&](std::size_t byte) {
        return static_cast<int>(std::clamp(byte, first, first + kMaxBytesPerCall) - first);
      };
      for (int rank = 0; rank < size_; ++rank) {
        starts[rank] = within(first_from[rank]);
        counts[rank] = within(first_from[rank + 1]) - starts[rank];
      }
      check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all + first, counts.data(), starts.data(),
                               MPI_BYTE, state_->world));
    }
    state_->traffic.messages_sent += mine.empty() ? 0 : size_ - 1;
    state_->traffic.bytes_sent += mine.size() * (size_ - 1);
  });
}

std::uint64_t Communicator::allot(std::uint64_t count, std::uint64_t& end, CallSite site) {
  const std::uint64_t total =
      state_->begin({Collective::kAllot, 0, site}, {.sum = {count}}).votes.sum[0];
  std::uint64_t through_mine = count;
  state_->move_data(
      [&] { check_mpi(MPI_Scan(&count, &through_mine, 1, MPI_UINT64_T, MPI_SUM, state_->world)); });
  return std::exchange(end, end + total) + through_mine - count;
}

std::string Communicator::broadcast(std::string bytes, int root, CallSite site) {
  const Votes size{.sum = {rank_ == root ? bytes.size() : 0}};
  bytes.resize(state_->begin({Collective::kBroadcast, static_cast<std::uint64_t>(root), site}, size)
                   .votes.sum[0]);
  state_->move_data([&] {
    for (std::size_t first = 0; first < bytes.size(); first += kMaxBytesPerCall) {
      const auto count = static_cast<int>(std::min(kMaxBytesPerCall, bytes.size() - first));
      check_mpi(MPI_Bcast(&bytes[first], count, MPI_BYTE, root, state_->world));
    }
  });
  return bytes;
}

void Communicator::raise(Flag flag) { state_->raised |= raw(flag); }

bool Communicator::take(Flag flag) {
  const bool was_carried = (state_->carried & raw(flag)) != 0;
  state_->carried &= ~raw(flag);
  return was_carried;
}

}  // namespace graphbsp
