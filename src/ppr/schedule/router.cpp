#include "src/ppr/schedule/router.hpp"

#include <cstring>

#include "graphbsp/core/error.hpp"

namespace graphbsp::ppr {

void Router::send(int rank, Channel& channel, std::span<const std::byte> message) {
  if (graph_.comm().size() == 1) return channel.bytes.append(message);
  if (message.empty()) return;
  Buffer<std::uint32_t>& list = outbox_.to(rank);
  std::vector<std::size_t>& last_bundles = last_bundles_.mine();
  last_bundles.resize(graph_.comm().size());
  std::size_t& bundle = last_bundles[rank];
  if (list.empty() || list[bundle] != channel.cohort) {
    bundle = list.size();
    list.append({{channel.cohort, 0}});
  }
  const std::size_t words = message.size() / sizeof(std::uint32_t);
  if (list[bundle + 1] + 2 + words > UINT32_MAX) {
    throw failure("one source has over 16 GiB for one rank");
  }
  list[bundle + 1] += 2 + words;
  std::uint32_t* const out = list.extend(2 + words);
  out[0] = channel.index;
  out[1] = words;
  std::memcpy(out + 2, message.data(), message.size());
}

void Router::deliver(const std::function<void(std::uint32_t, Bundle)>& take) {
  exchange_into(graph_.comm(), outbox_.parcels(), inbox_);
  outbox_.clear();
  for_each_framed(inbox_.records, take);
}

}  // namespace graphbsp::ppr
