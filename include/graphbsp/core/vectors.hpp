// Wider vectors for the compiler's own loops, chosen at run time. Highway cannot do that for a
// user's rule, whose arithmetic is plain C++.
#pragma once

namespace graphbsp {

#ifdef __x86_64__
namespace detail {

// Without FMA, which would round differently from CPU to CPU.
template <class Kernel>
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(Kernel& kernel) {
  kernel();
}

}  // namespace detail
#endif

/// Calls `kernel()`. Its results are the same on any CPU.
template <class Kernel>
void with_wide_vectors(Kernel&& kernel) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return detail::with_avx2(kernel);
#endif
  kernel();
}

}  // namespace graphbsp
