#include "graphbsp/core/sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

namespace graphbsp {
namespace {

const hwy::Sorter& sorter() {
  thread_local const hwy::Sorter instance;
  return instance;
}

}  // namespace

void sort_keys(std::span<std::uint32_t> keys) {
  sorter()(keys.data(), keys.size(), hwy::SortAscending());
}

void sort_keys(std::span<std::uint64_t> keys) {
  sorter()(keys.data(), keys.size(), hwy::SortAscending());
}

void sort_keys(std::span<WideKey> keys) {
  sorter()(reinterpret_cast<hwy::uint128_t*>(keys.data()), keys.size(), hwy::SortAscending());
}

}  // namespace graphbsp
