#include "graphbsp/comm/exchange.hpp"

#include <gmock/gmock.h>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/random.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::vector<std::uint64_t> records_between(int sender, int receiver, int seed) {
  const std::uint64_t count = random_bits(seed, sender, receiver) % 3 * 40;
  std::vector<std::uint64_t> records(count);
  for (std::uint64_t i = 0; i < count; ++i) records[i] = random_bits(seed, sender, receiver, i);
  return records;
}

TEST(Exchange, DeliversInOrderWhateverTheRoundSize) {
  Communicator& comm = world();
  int seed = 0;
  for (const std::size_t round_bytes : {1UL, 20UL, 400UL, kMiB}) {
    comm.set_round_bytes(round_bytes);
    Outbox<std::uint64_t> outbox(comm);
    ++seed;
    for (int rank = 0; rank < comm.size(); ++rank) {
      outbox.to(rank).append(records_between(comm.rank(), rank, seed));
    }
    const Inbox<std::uint64_t> inbox = exchange_all(comm, outbox);
    for (int rank = 0; rank < comm.size(); ++rank) {
      EXPECT_THAT(records_between(rank, comm.rank(), seed),
                  ElementsAreArray(inbox.from(rank).data(), inbox.from(rank).size()));
    }
  }
}

TEST(Exchange, JoinsParcelsForOneRank) {
  Communicator& comm = world();
  const std::array<int, 3> values{comm.rank(), 100, 200};
  std::vector<Parcel> parcels;
  parcels.reserve(values.size());
  for (const int& value : values) parcels.push_back({0, std::as_bytes(std::span(&value, 1))});
  Inbox<int> inbox;
  exchange_into(comm, parcels, inbox);
  std::vector<int> expected;
  for (int rank = 0; comm.is_root() && rank < comm.size(); ++rank) {
    expected.insert(expected.end(), {rank, 100, 200});
  }
  EXPECT_THAT(expected, ElementsAreArray(inbox.records.data(), inbox.records.size()));
}

TEST(Exchange, SendsNothingToRanksThatGetNothing) {
  Communicator& comm = world();
  const std::uint64_t before = comm.traffic().messages_sent;
  const int value = 7;
  gather<int>(comm, {&value, 1});
  EXPECT_EQ(comm.traffic().messages_sent - before, comm.is_root() ? 0 : 1);
}

TEST(Exchange, ReducesVotesOfAllSixtyFourBits) {
  Communicator& comm = world();
  EXPECT_EQ(comm.sum(comm.rank() + 1), comm.size() * (comm.size() + 1) / 2);
  EXPECT_EQ(comm.max(comm.is_root() ? UINT64_MAX - 1 : 5), UINT64_MAX - 1);
  EXPECT_EQ(comm.min(comm.is_root() ? 5 : UINT64_MAX - 1), 5);
}

TEST(Exchange, CarriesAFlagToEveryRankOnce) {
  Communicator& comm = world();
  if (comm.rank() == comm.size() - 1) comm.raise(Flag::kStop);
  EXPECT_FALSE(comm.take(Flag::kStop));
  comm.barrier();
  EXPECT_TRUE(comm.take(Flag::kStop));
  EXPECT_FALSE(comm.take(Flag::kStop));
}

TEST(Together, EveryRankThrowsTheErrorOfOne) {
  Communicator& comm = world();
  try {
    comm.together([&] {
      if (comm.rank() == comm.size() - 1) throw bad_input("the last rank's");
      for (;;) comm.barrier();
    });
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "the last rank's");
    EXPECT_EQ(error.status(), ExitStatus::kBadInput);
  }
  EXPECT_EQ(comm.sum(1), comm.size());
}

TEST(Exchange, GathersAllotsAndBroadcasts) {
  Communicator& comm = world();
  const Inbox<std::uint64_t> all =
      all_gather<std::uint64_t>(comm, records_between(comm.rank(), 0, 1));
  for (int rank = 0; rank < comm.size(); ++rank) {
    EXPECT_THAT(records_between(rank, 0, 1),
                ElementsAreArray(all.from(rank).data(), all.from(rank).size()));
  }
  std::uint64_t end = 100;
  EXPECT_EQ(comm.allot(comm.rank(), end), 100 + comm.rank() * (comm.rank() - 1) / 2);
  EXPECT_EQ(end, 100 + comm.size() * (comm.size() - 1) / 2);
  EXPECT_EQ(comm.broadcast(std::string(comm.rank() + 1, 'x'), comm.size() - 1),
            std::string(comm.size(), 'x'));
  EXPECT_EQ(comm.broadcast(comm.is_root() ? "" : "not this"), "");
}

TEST(Together, RanksInDifferentCollectivesAreNamed) {
  Communicator& comm = world();
  if (comm.size() == 1) GTEST_SKIP();
  const bool last = comm.rank() == comm.size() - 1;
  const auto expect_named = [&](const std::function<void()>& work, const std::string& pattern) {
    EXPECT_THAT([&] { comm.together(work); },
                ThrowsMessage<Error>(::testing::ContainsRegex(pattern)));
  };
  expect_named([&] { last ? comm.max(1) : comm.sum(1); },
               "rank 0 is in sum at exchange_test.cpp:[0-9]+, and rank [127] is in max at");
  expect_named([&] { last ? void() : comm.barrier(); }, "in barrier at .* is at the end");
  expect_named([&] { last ? void(gather<int>(comm, {})) : void(gather<char>(comm, {})); },
               "exchange of 1-byte records at exchange_test.* exchange of 4-byte records");
  EXPECT_EQ(comm.sum(1), comm.size());
}

TEST(Together, AnErrorAmongHalfOfTheRanksEndsAll) {
  Communicator& comm = world();
  MPI_Comm ranks = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, comm.rank() % 2, 0, &ranks);
  const auto work = [&] {
    Communicator half(ranks);
    half.together([&] {
      if (comm.is_root()) throw bad_input("in the even half");
    });
    comm.barrier();
  };
  EXPECT_THAT([&] { comm.together(work); }, ThrowsMessage<Error>(HasSubstr("in the even half")));
  MPI_Comm_free(&ranks);
}

TEST(Together, AReceiverThatFailsStillDrainsItsSenders) {
  Communicator& comm = world();
  const Buffer<int> many(kMiB, 1);
  const Parcel parcel{0, std::as_bytes(many.span())};
  const auto work = [&] {
    exchange<int>(comm, {&parcel, 1}, [](int, std::span<const int>) { throw std::bad_alloc(); });
  };
  EXPECT_THAT([&] { comm.together(work); }, ThrowsMessage<Error>(HasSubstr("memory on rank 0")));
}

}  // namespace
}  // namespace graphbsp::testing
