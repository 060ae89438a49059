#include "src/comm/roll_call.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstring>
#include <filesystem>
#include <vector>

#include "graphbsp/core/ids.hpp"
#include "src/comm/transfer.hpp"

namespace graphbsp {
namespace {

constexpr int kNobody = INT_MAX;

struct Record {
  RollCall::Answer answer;
  std::uint64_t signature;
  bool calls_differ;
  int failed_rank;  // the lowest
  ExitStatus status;
};

std::uint64_t signature_of(const Call& call) { return call.argument << 8 | raw(call.collective); }

void combine(Record& all, const Record& other) {
  Votes& votes = all.answer.votes;
  for (std::size_t i = 0; i < votes.sum.size(); ++i) votes.sum[i] += other.answer.votes.sum[i];
  votes.min = std::min(votes.min, other.answer.votes.min);
  all.answer.flags |= other.answer.flags;
  all.answer.sends |= other.answer.sends;
  all.calls_differ |= other.calls_differ || other.signature != all.signature;
  if (other.failed_rank >= all.failed_rank) return;
  all.failed_rank = other.failed_rank;
  all.status = other.status;
}

// Works on copies, since MPI sees the records as plain bytes and need not align them.
void combine_records(void* from, void* into, int* count, MPI_Datatype* /*type*/) {
  for (std::size_t at = 0; at < *count * sizeof(Record); at += sizeof(Record)) {
    Record other{};
    Record all{};
    std::memcpy(&other, static_cast<char*>(from) + at, sizeof(Record));
    std::memcpy(&all, static_cast<char*>(into) + at, sizeof(Record));
    combine(all, other);
    std::memcpy(static_cast<char*>(into) + at, &all, sizeof(Record));
  }
}

std::string describe(const Call& call) {
  if (call.collective == Collective::kEnd) return "at the end of its work";
  constexpr std::array kNames{"",
                              "an exchange of {}-byte records",
                              "vote",
                              "barrier",
                              "sum",
                              "min",
                              "max",
                              "any",
                              "sum_each of {} values",
                              "all_gather",
                              "all_gather of {} bytes",
                              "allot",
                              "broadcast from rank {}",
                              "a call of all teams"};
  return fmt::format(
      "in {} at {}:{}", fmt::format(fmt::runtime(kNames.at(raw(call.collective))), call.argument),
      std::filesystem::path(call.site.file_name()).filename().string(), call.site.line());
}

std::atomic<std::uint64_t> roll_calls_made = 0;

}  // namespace

RollCall::RollCall(MPI_Comm comm, int rank, int size)
    : comm_(comm), rank_(rank), size_(size), id_(roll_calls_made++) {
  if (size == 1) return;
  check_mpi(MPI_Type_contiguous(sizeof(Record), MPI_BYTE, &type_));
  check_mpi(MPI_Type_commit(&type_));
  check_mpi(MPI_Op_create(combine_records, /*commute=*/1, &combine_));
}

RollCall::~RollCall() {
  if (size_ == 1) return;
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized != 0) return;
  MPI_Op_free(&combine_);
  MPI_Type_free(&type_);
}

RollCall::Answer RollCall::hold(const Call& call, const Answer& mine, const Error* error) {
  Record record{mine, signature_of(call), false, error != nullptr ? rank_ : kNobody,
                error != nullptr ? error->status() : ExitStatus::kDone};
  if (size_ > 1) check_mpi(MPI_Allreduce(MPI_IN_PLACE, &record, 1, type_, combine_, comm_));
  if (record.failed_rank != kNobody) {
    const std::string message = text_of(record.failed_rank, error != nullptr ? error->what() : "");
    throw AgreedError({record.status, message}, id_);
  }
  if (record.calls_differ) throw AgreedError(mismatch(call), id_);
  return record.answer;
}

std::string RollCall::text_of(int rank, std::string mine) const {
  if (size_ == 1) return mine;
  int bytes = static_cast<int>(mine.size());
  check_mpi(MPI_Bcast(&bytes, 1, MPI_INT, rank, comm_));
  mine.resize(bytes);
  check_mpi(MPI_Bcast(mine.data(), bytes, MPI_CHAR, rank, comm_));
  return mine;
}

Error RollCall::mismatch(const Call& call) const {
  const std::uint64_t mine = signature_of(call);
  std::vector<std::uint64_t> all(size_);
  check_mpi(MPI_Allgather(&mine, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, comm_));
  const int other =
      static_cast<int>(std::ranges::adjacent_find(all, std::not_equal_to()) - all.begin()) + 1;
  const std::string first_call = text_of(0, describe(call));
  const std::string other_call = text_of(other, describe(call));
  return failure(
      "the ranks are out of step: rank 0 is {}, and rank {} is {}. All must get the same options, "
      "see the same files and make the same collective calls",
      first_call, other, other_call);
}

}  // namespace graphbsp
