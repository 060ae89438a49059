#include "src/io/result/labels.hpp"

#include <algorithm>

namespace graphbsp {

void for_each_text_slice(const Graph& graph, std::size_t items, std::size_t fields_per_item,
                         const std::function<void(std::size_t, std::size_t)>& visit) {
  constexpr std::size_t kBytesPerField = 24;
  const Names* names = graph.names();
  const std::size_t item_bytes =
      fields_per_item * (kBytesPerField + (names == nullptr ? 0 : 4 * names->longest()));
  const memory::Grant room(4 * kMiB * thread_count());
  const std::size_t slice = std::max(room.bytes(), 256 * kKiB) / item_bytes + 1;
  std::uint64_t slices = (items + slice - 1) / slice;
  if (names != nullptr) slices = graph.comm().max(slices);
  for (std::size_t first = 0; slices-- > 0; first = std::min(items, first + slice)) {
    visit(first, std::min(slice, items - first));
  }
}

}  // namespace graphbsp
