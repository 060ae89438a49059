// The all-reduce with which every collective begins. It tells all ranks whether one has failed and
// whether all are in the same call, and for a sum or a barrier it is all that there is.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/error.hpp"

namespace graphbsp {

enum class Collective : std::uint8_t {
  kEnd,  // of `together`
  kExchange,
  kVote,
  kBarrier,
  kSum,
  kMin,
  kMax,
  kAny,
  kSumEach,
  kAllGather,
  kAllGatherBytes,
  kAllot,
  kBroadcast,
  kMeeting  // of a team, on its way to a call of all teams
};

/// Ranks must agree on `collective` and `argument`. `site` only serves error messages: ranks may
/// call from different lines, as MPI allows.
struct Call {
  Collective collective;
  std::uint64_t argument = 0;  // a size, or the root
  CallSite site{};
};

/// An error that every rank of one communicator is already throwing.
struct AgreedError : Error {
  AgreedError(const Error& error, std::uint64_t roll_call) : Error(error), roll_call(roll_call) {}
  std::uint64_t roll_call;
};

class RollCall {
 public:
  struct Answer {
    Votes votes;
    std::uint32_t flags;
    bool sends;  // to another rank
  };

  RollCall(MPI_Comm comm, int rank, int size);
  ~RollCall();
  RollCall(const RollCall&) = delete;
  RollCall& operator=(const RollCall&) = delete;

  /// Combines the ranks' answers. Throws an AgreedError on all if one has an `error`, or if their
  /// calls differ.
  Answer hold(const Call& call, const Answer& mine, const Error* error);
  bool agreed_on(const AgreedError& error) const { return error.roll_call == id_; }

 private:
  std::string text_of(int rank, std::string mine) const;
  Error mismatch(const Call& call) const;

  MPI_Comm comm_;
  int rank_;
  int size_;
  std::uint64_t id_;  // unique in this process
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  MPI_Op combine_ = MPI_OP_NULL;
};

}  // namespace graphbsp
