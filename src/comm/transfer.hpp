// Moves an exchange's payload, once every rank knows what to expect.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/buffer.hpp"

namespace graphbsp {

/// A failed MPI call leaves no way to tell the other ranks, so it aborts the run.
void check_mpi(int code);

class Transfer {
 public:
  Transfer(MPI_Comm comm, int rank, int size);

  void set_round_bytes(std::size_t bytes) { round_bytes_ = bytes; }

  /// Does all that can fail before the roll call commits this rank. Returns the bytes for each
  /// rank.
  std::span<const std::uint64_t> prepare(std::span<const Parcel> parcels, std::size_t record_bytes);

  /// Always completes the traffic, and only then rethrows what `delivery` threw.
  void run(std::span<const Parcel> parcels, std::span<const std::uint64_t> bytes_from,
           const Delivery& delivery, Traffic& traffic);

 private:
  struct Slice {
    int sender;
    std::span<std::byte> bytes;
  };
  /// Receives that are started together.
  struct Round {
    Buffer<std::byte> space;
    std::vector<Slice> slices;
    std::vector<MPI_Request> requests;
  };

  void start_sends(Traffic& traffic);
  void start_receives(Round& round);
  /// Returns the place for this rank's own bytes.
  std::byte* start_receives_in_place(std::byte* room, std::span<const std::uint64_t> bytes_from);

  MPI_Comm comm_;
  int rank_;
  int size_;
  std::size_t round_bytes_ = kMiB;  // a round stays in the cache until it is consumed
  std::size_t slice_bytes_ = 0;
  std::vector<std::uint64_t> bytes_to_;
  std::vector<const std::byte*> data_to_;
  Buffer<std::byte> joined_;           // for ranks that get more than one parcel
  std::vector<MPI_Request> requests_;  // sends, and receives in place
  std::array<Round, 2> rounds_;
  std::vector<std::uint64_t> awaited_from_;
  int senders_served_ = 0;
};

}  // namespace graphbsp
