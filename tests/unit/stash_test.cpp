#include "graphbsp/core/stash.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/random.hpp"
#include "graphbsp/core/session.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kBudget = 8 * kMiB;

class StashTest : public ::testing::Test {
 protected:
  /// Bytes that tell the piece and their place in it.
  static std::vector<std::byte> contents(std::uint64_t piece, std::size_t bytes) {
    std::vector<std::byte> made(bytes, static_cast<std::byte>(piece));
    for (std::size_t at = 0; at < bytes; at += 1000)
      made[at] = static_cast<std::byte>(random_bits(piece, at));
    return made;
  }
  static bool holds(const Stash& stash, Stash::Piece piece, std::uint64_t number) {
    std::vector<std::byte> copy(piece.bytes);
    stash.copy(piece, copy.data());
    return piece.bytes == 0 ||
           std::memcmp(copy.data(), contents(number, piece.bytes).data(), piece.bytes) == 0;
  }
  memory::Budget::Peaks peaks() const { return session_.budget().peaks(); }

  Session session_{{.threads = 4, .budget = std::make_shared<memory::Budget>(kBudget)}};
  Session::Scope scope_{session_};
};

TEST_F(StashTest, GivesBackWhatWasPutWhateverTheOrderOfUse) {
  for (const std::size_t in_memory : {std::size_t{0}, 2 * kMiB, kBudget}) {
    Stash stash(in_memory);
    std::map<std::uint64_t, Stash::Piece> pieces;
    for (std::uint64_t step = 0; step < 300; ++step) {
      const std::uint64_t bits = random_bits(in_memory, step);
      const std::size_t bytes =
          step % 50 == 7 ? Stash::kMaxPieceBytes : (bits >> 8) % 4 * ((bits >> 16) % 99991);
      pieces[step] = stash.put(contents(step, bytes));
      const auto other = pieces.lower_bound(below(bits, step + 1));
      ASSERT_TRUE(holds(stash, other->second, other->first)) << step;
      if (bits % 3 == 0) continue;
      stash.drop(other->second);
      pieces.erase(other);
    }
    for (const auto& [number, piece] : pieces) ASSERT_TRUE(holds(stash, piece, number));
  }
  EXPECT_LE(peaks().all, kBudget);
  EXPECT_EQ(memory::available(), kBudget);
}

TEST_F(StashTest, UsesNoScratchUntilAnArrayNeedsTheRoom) {
  Stash stash;
  std::vector<Stash::Piece> pieces(8);
  for (std::size_t i = 0; i < pieces.size(); ++i) pieces[i] = stash.put(contents(i, kMiB));
  EXPECT_EQ(peaks().scratch, 0);
  EXPECT_EQ(memory::available(), kBudget);

  const Buffer<char> array(5 * kMiB);
  EXPECT_EQ(peaks().scratch, 6 * kMiB);
  EXPECT_THROW(Buffer<char>(4 * kMiB), Error);
  for (std::size_t i = 0; i < pieces.size(); ++i) EXPECT_TRUE(holds(stash, pieces[i], i));
}

TEST_F(StashTest, ReusesTheSpaceOfDroppedPieces) {
  Stash stash(0);
  for (int i = 0; i < 40; ++i) stash.drop(stash.put(contents(i, kMiB)));
  EXPECT_LE(peaks().scratch, 2 * Stash::kMaxPieceBytes);
}

TEST_F(StashTest, ThreadsPutAndReadWhileArraysPushPiecesOut) {
  Stash stash;
  std::vector<Stash::Piece> pieces(600);
  parallel_for(pieces.size(), [&](std::size_t i) {
    pieces[i] = stash.put(contents(i, 50'000 + i));
    const Buffer<char> array(i % 3 == 0 ? kBudget / 4 : 0);
    EXPECT_TRUE(holds(stash, pieces[i], i));
    if (i % 2 == 1) stash.drop(pieces[i]);
  });
  for (std::size_t i = 0; i < pieces.size(); i += 2) EXPECT_TRUE(holds(stash, pieces[i], i));
  EXPECT_LE(peaks().all, kBudget);
}

TEST_F(StashTest, CountsAScratchFolderInMemoryAgainstTheBudget) {
  session_.budget().count_scratch_as_memory();
  Stash stash;
  for (int i = 0; i < 4; ++i) stash.put(contents(i, 2 * kMiB));
  EXPECT_THROW(stash.put(contents(4, 1)), Error);
}

TEST_F(StashTest, RefusesAPieceLargerThanASlab) {
  EXPECT_THROW(Stash().put(contents(0, Stash::kMaxPieceBytes + 1)), std::length_error);
}

}  // namespace
}  // namespace graphbsp
