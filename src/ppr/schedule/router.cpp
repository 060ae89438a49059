#include "src/ppr/schedule/router.hpp"

#include "graphbsp/core/error.hpp"

namespace graphbsp::ppr {

void Router::send(int rank, Channel& channel, std::span<const std::byte> message) {
  if (rank == graph_.comm().rank()) return channel.bytes.append(message);
  if (message.empty()) return;
  if (message.size() > UINT32_MAX) throw failure("one source has over 4 GiB for one rank");
  const std::size_t units = (message.size() + sizeof(Envelope) - 1) / sizeof(Envelope);
  Envelope* const out = outbox_.to(rank).extend(1 + units);
  out[0] = {channel.address, static_cast<std::uint32_t>(message.size())};
  out[units] = {};  // the padding
  std::memcpy(out + 1, message.data(), message.size());
}

void Router::deliver(const std::function<Channel&(std::uint32_t)>& channel_at) {
  // A message may go on in its sender's next slice, which is the next one to arrive.
  std::span<std::byte> unfilled;
  exchange(graph_.comm(), outbox_, [&](int, std::span<const Envelope> slice) {
    while (!slice.empty()) {
      if (unfilled.empty()) {
        const auto [address, bytes] = slice.front();
        unfilled = {channel_at(address).bytes.extend(bytes), bytes};
        slice = slice.subspan(1);
      }
      const std::size_t bytes = std::min(unfilled.size(), slice.size_bytes());
      if (bytes > 0) std::memcpy(unfilled.data(), slice.data(), bytes);
      unfilled = unfilled.subspan(bytes);
      slice = slice.subspan((bytes + sizeof(Envelope) - 1) / sizeof(Envelope));
    }
  });
}

}  // namespace graphbsp::ppr
