#include "src/ppr/tally/walker_log.hpp"

namespace graphbsp::ppr {
namespace {

/// Neighbours often have the same label, and each would wait for the last one's update of its
/// counter. So the walkers are taken from several stretches in turns.
void for_each_in_any_order(std::span<const Walker> walkers, auto visit) {
  constexpr std::size_t kStretches = 4;
  const std::size_t length = walkers.size() / kStretches;
  for (std::size_t i = 0; i < length; ++i) {
    for (std::size_t stretch = 0; stretch < kStretches; ++stretch)
      visit(walkers[stretch * length + i]);
  }
  for (const Walker walker : walkers.subspan(kStretches * length)) visit(walker);
}

}  // namespace

// A counting sort by label. In a team the attempts' walkers arrive mixed, so going by runs of one
// attempt would mispredict a branch for most walkers.
void WalkerLog::append(std::span<const Walker> walkers) {
  for_each_in_any_order(walkers,
                        [visits = visits_.data()](Walker walker) { ++visits[walker.label()]; });
  walkers_.recent().append(walkers);
}

std::vector<WalkerLog::Vertices> WalkerLog::sort_into(Buffer<VertexNumber>& sorted) {
  sorted.clear();
  sorted.resize(walkers_.size());
  std::vector<VertexNumber*> next(visits_.size());
  VertexNumber* begin = sorted.data();
  for (std::size_t label = 0; label < visits_.size(); begin += visits_[label++])
    next[label] = begin;

  std::vector<Vertices> parts;
  for (std::size_t up = 0; up < visits_.size(); up += 2) {
    parts.push_back({{next[up], visits_[up]}, {next[up + 1], visits_[up + 1]}});
  }

  Buffer<std::byte> spare;
  walkers_.for_each_piece(spare, [next = next.data()](std::span<const Walker> walkers) {
    for_each_in_any_order(walkers, [=](Walker walker) { *next[walker.label()]++ = walker.vertex; });
  });
  walkers_.clear();
  return parts;
}

}  // namespace graphbsp::ppr
