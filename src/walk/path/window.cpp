#include "src/walk/path/window.hpp"

#include <array>

namespace graphbsp::path {
namespace {

constexpr std::uint64_t kEndingKind = UINT64_MAX;

}  // namespace

Window::Window(Run& run, const WalkRules& rules, std::uint32_t length)
    : graph_(run.graph()), rules_(rules), length_(length), seed_(run.seed()), outbox_(run.comm()) {}

Buffer<Walker> Window::begin(std::uint64_t first_row, const Starts& starts) {
  const Communicator& comm = graph_.comm();
  first_cell_ = first_row * length_;
  std::vector<std::uint32_t> bounds(comm.size() + 1);
  for (int rank = 0; rank <= comm.size(); ++rank) {
    bounds[rank] = share_begin(starts.size(), rank, comm.size()) * length_;
  }
  writers_ = RangeIndex(std::move(bounds));
  cells_.clear();
  cells_.reserve(writers_.end(comm.rank()) - writers_.begin(comm.rank()));
  cells_.resize(writers_.end(comm.rank()) - writers_.begin(comm.rank()));
  parallel_ranges(cells_.size(), kMiB / sizeof(VertexId), [&](std::size_t begin, std::size_t end) {
    std::fill(cells_.data() + begin, cells_.data() + end, kNoId);
  });

  Buffer<Walker> walkers;
  for (std::uint32_t row = 0; row < starts.size(); ++row) {
    const VertexNumber source = starts[row].front().vertex;
    if (graph_.owns(source)) walkers.push_back({row * length_, raw(source)});
  }
  return walkers;
}

void Window::arrive(std::span<const Walker> walkers, bool* ends) {
  std::array<VertexId, kChunk> recorded;
  rules_.arrive(walkers, key(kEndingKind), recorded.data(), ends);
  if (graph_.comm().size() == 1) {
    for (std::size_t i = 0; i < walkers.size(); ++i) cells_[walkers[i].cell] = recorded[i];
    return;
  }
  std::array<Record, kChunk> records;
  for (std::size_t i = 0; i < walkers.size(); ++i) records[i] = {recorded[i], walkers[i].cell};
  outbox_.route(std::span(records).first(walkers.size()), writers_,
                [](const Record& record) { return record.cell; });
}

void Window::deliver() {
  if (graph_.comm().size() == 1) return;
  constexpr std::size_t kAhead = 16;
  const std::uint32_t first = writers_.begin(graph_.comm().rank());
  exchange(graph_.comm(), outbox_, [&](int, std::span<const Record> records) {
    parallel_ranges(records.size(), 8 * kChunk, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        __builtin_prefetch(&cells_[records[std::min(i + kAhead, end - 1)].cell - first], 1);
        cells_[records[i].cell - first] = records[i].value;
      }
    });
  });
}

}  // namespace graphbsp::path
