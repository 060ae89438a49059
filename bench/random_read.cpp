// Prints R, the nanoseconds that one core takes for a prefetched read at a random place in 256 MiB.
// Such reads bound graph kernels, so R is the yardstick that carries times between machines.
#include <cmath>
#include <cstdio>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/random.hpp"

int main() try {
  using namespace graphbsp;
  constexpr int kPlaceBits = 26;
  constexpr std::uint64_t kReads = 1 << 25;
  constexpr std::uint64_t kInFlight = 64;
  constexpr int kTrials = 5;
  const Buffer<std::uint32_t> ones(std::size_t{1} << kPlaceBits, 1);
  const auto place = [&](std::uint64_t read) { return &ones[mix(read) >> (64 - kPlaceBits)]; };

  double fastest = HUGE_VAL;
  std::uint64_t total = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const double start = now();
    for (std::uint64_t read = 0; read < kReads; ++read) {
      __builtin_prefetch(place(read + kInFlight), 0, 2);
      total += *place(read);
    }
    fastest = std::min(fastest, now() - start);
  }
  std::printf("%.2f\n", 1e9 * fastest / kReads);
  return total == kTrials * kReads ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
