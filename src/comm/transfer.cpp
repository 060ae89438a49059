#include "src/comm/transfer.hpp"

#include <algorithm>
#include <cstdio>
#include <exception>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"

namespace graphbsp {
namespace {

constexpr int kPayloadTag = 1;

void wait_for(std::vector<MPI_Request>& requests, Traffic& traffic) {
  if (requests.empty()) return;
  const double start = now();
  check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
  requests.clear();
  traffic.seconds_exchanging += now() - start;
}

struct Copy {
  std::span<const std::byte> from;
  std::byte* to;
};

/// On all threads, if there is enough to copy.
void copy_all(std::span<const Copy> copies) {
  constexpr std::size_t kTaskBytes = 64 * kKiB;
  std::vector<std::size_t> ends;
  for (const Copy& copy : copies)
    ends.push_back((ends.empty() ? 0 : ends.back()) + copy.from.size());
  parallel_ranges(ends.empty() ? 0 : ends.back(), kTaskBytes, [&](std::size_t at, std::size_t end) {
    for (auto i = std::ranges::upper_bound(ends, at) - ends.begin(); at < end; ++i) {
      const std::size_t skipped = copies[i].from.size() - (ends[i] - at);
      const std::size_t count = std::min(end, ends[i]) - at;
      std::copy_n(copies[i].from.data() + skipped, count, copies[i].to + skipped);
      at += count;
    }
  });
}

}  // namespace

void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  std::fprintf(stderr, "graphbsp: MPI failed: %s\n", text.data());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

Transfer::Transfer(MPI_Comm comm, int rank, int size) : comm_(comm), rank_(rank), size_(size) {}

std::span<const std::uint64_t> Transfer::prepare(std::span<const Parcel> parcels,
                                                 std::size_t record_bytes) {
  bytes_to_.assign(size_, 0);
  data_to_.assign(size_, nullptr);
  for (const Parcel& parcel : parcels) bytes_to_[parcel.rank] += parcel.bytes.size();
  if (size_ == 1) return bytes_to_;

  if (record_bytes > INT32_MAX) {
    throw failure("a record of {} is too large to send between ranks", format_bytes(record_bytes));
  }
  slice_bytes_ = std::max<std::size_t>(round_bytes_ / record_bytes, 1) * record_bytes;
  for (Round& round : rounds_) round.space.reserve(std::max(round_bytes_, slice_bytes_));

  const auto needs_joining = [&](const Parcel& parcel) {
    return parcel.rank != rank_ && parcel.bytes.size() < bytes_to_[parcel.rank];
  };
  std::size_t joined_bytes = 0;
  for (const Parcel& parcel : parcels) {
    if (needs_joining(parcel)) joined_bytes += parcel.bytes.size();
  }
  joined_.clear();
  joined_.resize(joined_bytes);
  std::byte* unclaimed = joined_.data();
  std::vector<Copy> copies;
  std::vector<std::byte*> next(joined_bytes > 0 ? size_ : 0);
  for (const Parcel& parcel : parcels) {
    if (parcel.bytes.empty()) continue;
    if (!needs_joining(parcel)) {
      data_to_[parcel.rank] = parcel.bytes.data();
      continue;
    }
    if (next[parcel.rank] == nullptr) {
      data_to_[parcel.rank] = next[parcel.rank] = unclaimed;
      unclaimed += bytes_to_[parcel.rank];
    }
    copies.push_back({parcel.bytes, next[parcel.rank]});
    next[parcel.rank] += parcel.bytes.size();
  }
  copy_all(copies);
  return bytes_to_;
}

void Transfer::start_sends(Traffic& traffic) {
  for (int distance = 1; distance < size_; ++distance) {
    const int receiver = (rank_ + distance) % size_;
    for (std::uint64_t sent = 0; sent < bytes_to_[receiver]; sent += slice_bytes_) {
      const auto bytes = static_cast<int>(std::min(slice_bytes_, bytes_to_[receiver] - sent));
      check_mpi(MPI_Isend(data_to_[receiver] + sent, bytes, MPI_BYTE, receiver, kPayloadTag, comm_,
                          &requests_.emplace_back()));
      ++traffic.messages_sent;
    }
    traffic.bytes_sent += bytes_to_[receiver];
  }
}

// Each rank starts with a different sender, so that no sender serves everyone at once.
void Transfer::start_receives(Round& round) {
  round.slices.clear();
  for (std::size_t filled = 0; senders_served_ < size_ - 1;) {
    const int sender = (rank_ + size_ - 1 - senders_served_) % size_;
    const std::size_t bytes = std::min(slice_bytes_, awaited_from_[sender]);
    if (bytes == 0) {
      ++senders_served_;
      continue;
    }
    if (filled + bytes > slice_bytes_) return;
    round.slices.push_back({sender, {round.space.data() + filled, bytes}});
    check_mpi(MPI_Irecv(round.space.data() + filled, static_cast<int>(bytes), MPI_BYTE, sender,
                        kPayloadTag, comm_, &round.requests.emplace_back()));
    filled += bytes;
    awaited_from_[sender] -= bytes;
  }
}

std::byte* Transfer::start_receives_in_place(std::byte* room,
                                             std::span<const std::uint64_t> bytes_from) {
  std::byte* own = nullptr;
  for (int sender = 0; sender < size_; room += bytes_from[sender++]) {
    if (sender == rank_) own = room;
    for (std::uint64_t at = 0; sender != rank_ && at < bytes_from[sender]; at += slice_bytes_) {
      const auto bytes = static_cast<int>(std::min(slice_bytes_, bytes_from[sender] - at));
      check_mpi(MPI_Irecv(room + at, bytes, MPI_BYTE, sender, kPayloadTag, comm_,
                          &requests_.emplace_back()));
    }
  }
  return own;
}

void Transfer::run(std::span<const Parcel> parcels, std::span<const std::uint64_t> bytes_from,
                   const Delivery& delivery, Traffic& traffic) {
  std::exception_ptr error;
  const auto unless_failed = [&](const auto& step) {
    try {
      if (!error) step();
    } catch (...) {
      error = std::current_exception();
    }
  };

  // If `place` throws, the bytes are still received, in rounds, and dropped, so that no sender
  // hangs.
  std::byte* room = nullptr;
  if (delivery.place) unless_failed([&] { room = delivery.place(bytes_from); });
  const bool in_place = delivery.place && !error;
  awaited_from_.assign(bytes_from.begin(), bytes_from.end());
  senders_served_ = in_place ? size_ - 1 : 0;
  for (Round& round : rounds_) start_receives(round);
  std::byte* own_room = in_place ? start_receives_in_place(room, bytes_from) : nullptr;
  start_sends(traffic);

  unless_failed([&] {
    if (delivery.expect) delivery.expect(bytes_from);
    std::vector<Copy> copies;
    for (const Parcel& parcel : parcels) {
      if (parcel.rank != rank_ || parcel.bytes.empty()) continue;
      if (in_place) {
        copies.push_back({parcel.bytes, std::exchange(own_room, own_room + parcel.bytes.size())});
      } else {
        delivery.receive(rank_, parcel.bytes);
      }
    }
    copy_all(copies);
  });
  for (int turn = 0; !rounds_[turn].slices.empty(); turn ^= 1) {
    Round& round = rounds_[turn];
    wait_for(round.requests, traffic);
    for (const Slice& slice : round.slices) {
      unless_failed([&] { delivery.receive(slice.sender, slice.bytes); });
    }
    start_receives(round);
  }
  wait_for(requests_, traffic);
  if (joined_.capacity() > memory::budget() / 32) joined_ = {};
  if (error) std::rethrow_exception(error);
}

}  // namespace graphbsp
