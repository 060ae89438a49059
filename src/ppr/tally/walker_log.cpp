#include "src/ppr/tally/walker_log.hpp"

namespace graphbsp::ppr {

// Walkers of one attempt mostly arrive side by side, so both passes go by such runs.
void WalkerLog::append(std::span<const Walker> walkers) {
  for (std::size_t begin = 0, end = 0; begin < walkers.size(); begin = end) {
    const std::uint32_t attempt = walkers[begin].attempt();
    while (++end < walkers.size() && walkers[end].attempt() == attempt) {
    }
    visits_[attempt] += end - begin;
  }
  walkers_.recent().append(walkers);
}

std::vector<WalkerLog::Vertices> WalkerLog::sort_into(Buffer<VertexNumber>& sorted) {
  // An attempt's part is filled from both ends, one for each sign.
  struct Unfilled {
    VertexNumber* begin;
    VertexNumber* end;
  };
  sorted.clear();
  sorted.resize(walkers_.size());
  std::vector<Unfilled> unfilled(visits_.size());
  VertexNumber* next = sorted.data();
  for (std::size_t attempt = 0; attempt < visits_.size(); next += visits_[attempt++]) {
    unfilled[attempt] = {next, next + visits_[attempt]};
  }

  Buffer<std::byte> spare;
  walkers_.for_each_piece(spare, [&](std::span<const Walker> walkers) {
    for (std::size_t i = 0; i < walkers.size();) {
      const std::uint32_t attempt = walkers[i].attempt();
      auto [begin, end] = unfilled[attempt];
      do {
        const Walker walker = walkers[i];
        const std::size_t down = walker.label() & 1;
        *begin = end[-1] = walker.vertex;
        begin += 1 - down;
        end -= down;
      } while (++i < walkers.size() && walkers[i].attempt() == attempt);
      unfilled[attempt] = {begin, end};
    }
  });
  walkers_.clear();

  std::vector<Vertices> parts(visits_.size());
  next = sorted.data();
  for (std::size_t attempt = 0; attempt < visits_.size(); next += visits_[attempt++]) {
    VertexNumber* const middle = unfilled[attempt].begin;
    parts[attempt] = {{next, middle}, {middle, next + visits_[attempt]}};
  }
  return parts;
}

}  // namespace graphbsp::ppr
