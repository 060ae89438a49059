#include "src/comm/shared_file.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include "graphbsp/core/random.hpp"
#include "tests/support/program.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

struct Write {
  std::size_t offset;
  std::size_t bytes;
  int rank;
};

/// Cuts the file into writes of up to `longest` bytes, and deals them out in runs.
std::vector<Write> deal(std::size_t file_bytes, std::size_t longest, int ranks) {
  std::vector<Write> writes;
  for (std::size_t offset = 0; offset < file_bytes; offset += writes.back().bytes) {
    const std::size_t bytes =
        std::min(1 + random_bits(longest, offset) % longest, file_bytes - offset);
    writes.push_back({offset, bytes, static_cast<int>(random_bits(writes.size() / 7) % ranks)});
  }
  std::ranges::sort(writes, {}, [](const Write& write) { return random_bits(write.offset); });
  return writes;
}

TEST(SharedFile, OnlyRankZeroWritesThePagesThatRanksShare) {
  Communicator& comm = world();
  const std::size_t page = sysconf(_SC_PAGESIZE);
  const Folder folder;
  std::string expected(40 * page + 17, '\0');
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = 1 + random_bits(i) % 100;

  for (const std::size_t longest : {page / 50, page / 2, 3 * page}) {
    const std::string path = comm.broadcast(folder.write("file", std::string(expected.size(), 0)));
    SharedFile file(comm, path, "file");
    const std::vector<Write> writes = deal(expected.size(), longest, comm.size());
    std::vector<std::size_t> mine_in_page(expected.size() / page + 1);
    for (const auto [offset, bytes, rank] : writes) {
      if (rank != comm.rank()) continue;
      for (std::size_t i = offset; i < offset + bytes; ++i) ++mine_in_page[i / page];
      if (rank != 0) file.write(offset, std::as_bytes(std::span(expected).subspan(offset, bytes)));
    }
    comm.barrier();

    // Rank 0 has written nothing yet, so a page is there only if another rank has all of it.
    const std::string early = read_file(path);
    for (std::size_t i = 0; i < mine_in_page.size(); ++i) {
      const bool filled = comm.any(!comm.is_root() && mine_in_page[i] == page);
      const std::string wanted = expected.substr(i * page, page);
      EXPECT_TRUE(early.substr(i * page, page) == (filled ? wanted : std::string(wanted.size(), 0)))
          << i;
    }

    for (const auto [offset, bytes, rank] : writes) {
      if (rank != 0 || !comm.is_root()) continue;
      file.write(offset, std::as_bytes(std::span(expected).subspan(offset, bytes)));
    }
    file.sync();
    EXPECT_TRUE(read_file(path) == expected) << longest;
    comm.barrier();
  }
}

}  // namespace
}  // namespace graphbsp::testing
