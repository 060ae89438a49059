// Edge lists, vertex lists (which kEdgeList stands for here), Matrix Market and DIMACS.
#include <array>

#include "tests/fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using enum graphbsp::GraphFormat;
  constexpr std::array<std::optional<graphbsp::GraphFormat>, 6> kFormats{
      std::nullopt, std::nullopt, std::nullopt, kEdgeList, kMatrixMarket, kDimacs};
  graphbsp::fuzz::read_as_one_of(kFormats, {data, size});
  return 0;
}
