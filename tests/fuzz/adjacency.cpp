// The formats with a vertex on each line, and binary records.
#include <array>

#include "tests/fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using enum graphbsp::GraphFormat;
  constexpr std::array<std::optional<graphbsp::GraphFormat>, 7> kFormats{
      kAdjList, kNeighbors, kDijkstra, kMetis, kBin, kBinWeighted, kBinDegree};
  graphbsp::fuzz::read_as_one_of(kFormats, {data, size});
  return 0;
}
