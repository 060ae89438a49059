#include "graphbsp/core/session.hpp"

#include <gtest/gtest.h>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/footprint.hpp"

namespace graphbsp {
namespace {

SessionSettings with_budget(std::size_t bytes) {
  return {.budget = std::make_shared<memory::Budget>(bytes)};
}

TEST(Session, AnArrayStaysChargedWhereItWasMade) {
  const SessionSettings first = with_budget(4 * kMiB);
  Buffer<char> array;
  {
    Session session(first);
    const Session::Scope scope(session);
    array.resize(kMiB);
  }
  Session second(with_budget(64 * kMiB));
  const Session::Scope scope(second);
  EXPECT_THROW(array.reserve(5 * kMiB), Error);
  EXPECT_EQ(first.budget->in_use(), kMiB);
  EXPECT_EQ(memory::in_use(), 0);
  array = {};
  EXPECT_EQ(first.budget->in_use(), 0);
}

TEST(Session, GrantsLeaveThePromisedMemoryAlone) {
  Session session(with_budget(100 * kMiB));
  const Session::Scope scope(session);
  session.budget().promise(60 * kMiB);
  {
    const memory::Grant small(kMiB);
    const memory::Grant greedy(SIZE_MAX);
    const memory::Grant late(SIZE_MAX);
    EXPECT_EQ(small.bytes(), kMiB);
    EXPECT_GT(late.bytes(), 0);
    EXPECT_LE(small.bytes() + greedy.bytes() + late.bytes(), 40 * kMiB);
    EXPECT_EQ(memory::Grant::whole(20 * kMiB).bytes(), 0);
  }
  EXPECT_EQ(memory::Grant::whole(20 * kMiB).bytes(), 20 * kMiB);
}

TEST(Footprint, LaterStructuresReuseWhatEarlierOnesFreed) {
  const Footprint layout{.edge_bytes = 40, .sort_bytes = 80, .temporary_bytes = 10};
  const auto peak = [](const Footprint& all) {
    return all.fixed_bytes + all.edge_bytes + all.temporary_bytes + all.sort_bytes;
  };
  EXPECT_EQ(peak(Footprint{30} + layout), 160);
  EXPECT_EQ(peak(layout + Footprint{30}), 130);
  EXPECT_EQ(peak(temporary(Footprint{30}) + temporary(Footprint{20})), 30);
}

}  // namespace
}  // namespace graphbsp
