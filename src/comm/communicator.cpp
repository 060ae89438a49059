#include "graphbsp/comm/communicator.hpp"

#undef OMPI_SKIP_MPICXX  // Boost.MPI defines it again, with another value

#include <algorithm>
#include <boost/mpi/collectives/broadcast.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/serialization/string.hpp>
#include <new>
#include <numeric>
#include <optional>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/ids.hpp"
#include "src/comm/transfer.hpp"

namespace graphbsp {
namespace {

struct Header {
  std::uint64_t bytes;
  std::uint32_t flags;
  ExitStatus status;
  Votes votes;
};

/// An error that every rank is already throwing.
struct AgreedError : Error {
  using Error::Error;
};

// Not MPI_Comm_split_type, which crashes Open MPI 4.1 when Slurm's nodes share a host.
std::vector<int> ranks_on_my_node(const boost::mpi::communicator& world) {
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
  explicit State(MPI_Comm ranks)
      : world(ranks, boost::mpi::comm_duplicate),
        node_ranks(ranks_on_my_node(world)),
        transfer(world, world.rank(), world.size()),
        outgoing(world.size()),
        incoming(world.size()),
        bytes_from(world.size()) {
    // Each round waits for a handshake, which over a network costs more than a cache miss.
    if (node_ranks.size() < outgoing.size()) transfer.set_round_bytes(4 * kMiB);
  }

  /// Swaps headers with every rank, and throws if any of them reports an error.
  Votes swap_headers(std::span<const std::uint64_t> bytes_to, const Votes& votes,
                     const Error* error = nullptr) {
    const ExitStatus status = error != nullptr ? error->status() : ExitStatus::kDone;
    for (std::size_t rank = 0; rank < outgoing.size(); ++rank) {
      outgoing[rank] = {bytes_to.empty() ? 0 : bytes_to[rank], raised, status, votes};
    }
    raised = 0;
    ++traffic.exchanges;
    if (outgoing.size() == 1) {
      incoming[0] = outgoing[0];
    } else {
      const double start = now();
      check_mpi(MPI_Alltoall(outgoing.data(), sizeof(Header), MPI_BYTE, incoming.data(),
                             sizeof(Header), MPI_BYTE, world));
      traffic.seconds_waiting += now() - start;
    }

    Votes total;
    for (std::size_t rank = 0; rank < incoming.size(); ++rank) {
      const Header& header = incoming[rank];
      if (header.status != ExitStatus::kDone) {
        std::string message = error != nullptr ? error->what() : "";
        boost::mpi::broadcast(world, message, static_cast<int>(rank));
        throw AgreedError(header.status, message);
      }
      bytes_from[rank] = header.bytes;
      carried |= header.flags;
      for (std::size_t i = 0; i < total.sum.size(); ++i) total.sum[i] += header.votes.sum[i];
      total.min = std::min(total.min, header.votes.min);
    }
    return total;
  }

  boost::mpi::communicator world;
  std::vector<int> node_ranks;
  Transfer transfer;
  std::vector<Header> outgoing;
  std::vector<Header> incoming;
  std::vector<std::uint64_t> bytes_from;
  std::uint32_t raised = 0;
  std::uint32_t carried = 0;
  Traffic traffic;
};

Communicator::Communicator(MPI_Comm ranks)
    : state_(std::make_unique<State>(ranks)),
      rank_(state_->world.rank()),
      size_(state_->world.size()) {}

Communicator::~Communicator() = default;

const std::vector<int>& Communicator::node_ranks() const { return state_->node_ranks; }
const Traffic& Communicator::traffic() const { return state_->traffic; }
void Communicator::set_round_bytes(std::size_t bytes) { state_->transfer.set_round_bytes(bytes); }

void Communicator::together(const std::function<void()>& work) {
  std::optional<Error> error;
  try {
    work();
  } catch (const AgreedError&) {
    throw;
  } catch (const Error& thrown) {
    error = thrown;
  } catch (const std::bad_alloc&) {
    error = failure("out of memory on rank {}", rank_);
  } catch (const std::exception& thrown) {
    error = failure("{}", thrown.what());
  } catch (...) {
    error = failure("an unknown exception on rank {}", rank_);
  }
  state_->swap_headers({}, {}, error ? &*error : nullptr);
}

Votes Communicator::exchange(std::span<const Parcel> parcels, std::size_t record_bytes,
                             const Delivery& delivery, const Votes& votes) {
  const Votes total = state_->swap_headers(state_->transfer.prepare(parcels, record_bytes), votes);
  state_->transfer.run(parcels, state_->bytes_from, delivery, state_->traffic);
  return total;
}

Votes Communicator::vote(const Votes& votes) { return state_->swap_headers({}, votes); }

void Communicator::sum_each(std::span<std::uint64_t> values) {
  barrier();
  if (size_ == 1) return;
  const double start = now();
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                          MPI_UINT64_T, MPI_SUM, state_->world));
  state_->traffic.seconds_exchanging += now() - start;
}

std::vector<std::uint64_t> Communicator::all_gather(std::uint64_t value) {
  std::vector<std::uint64_t> values(size_);
  vote({.min = value});
  for (int rank = 0; rank < size_; ++rank) values[rank] = state_->incoming[rank].votes.min;
  return values;
}

std::uint64_t Communicator::allot(std::uint64_t count, std::uint64_t& end) {
  const std::vector<std::uint64_t> counts = all_gather(count);
  const std::uint64_t begin = std::reduce(counts.begin(), counts.begin() + rank_, end);
  end = std::reduce(counts.begin() + rank_, counts.end(), begin);
  return begin;
}

std::string Communicator::broadcast(std::string bytes, int root) {
  barrier();
  if (size_ > 1) boost::mpi::broadcast(state_->world, bytes, root);
  return bytes;
}

void Communicator::raise(Flag flag) { state_->raised |= raw(flag); }

bool Communicator::take(Flag flag) {
  const bool was_carried = (state_->carried & raw(flag)) != 0;
  state_->carried &= ~raw(flag);
  return was_carried;
}

}  // namespace graphbsp
