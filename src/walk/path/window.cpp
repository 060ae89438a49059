#include "src/walk/path/window.hpp"

#include "graphbsp/core/prefetch.hpp"

namespace graphbsp::path {
namespace {

constexpr std::uint64_t kEndingKind = UINT64_MAX;

}  // namespace

Window::Window(Run& run, const WalkRules& rules, std::uint32_t length)
    : graph_(run.graph()), rules_(rules), length_(length), seed_(run.seed()), outbox_(run.comm()) {}

void Window::begin(std::uint64_t first_row, std::uint64_t rows) {
  const Communicator& comm = graph_.comm();
  first_cell_ = first_row * length_;
  std::vector<std::uint32_t> bounds(comm.size() + 1);
  for (int rank = 0; rank <= comm.size(); ++rank) {
    bounds[rank] = share_begin(rows, rank, comm.size()) * length_;
  }
  writers_ = RangeIndex(std::move(bounds));
  cells_.clear();
  cells_.reserve(writers_.end(comm.rank()) - writers_.begin(comm.rank()));
  cells_.resize(writers_.end(comm.rank()) - writers_.begin(comm.rank()));
  parallel_ranges(cells_.size(), kMiB / sizeof(VertexId), [&](std::size_t begin, std::size_t end) {
    std::fill(cells_.data() + begin, cells_.data() + end, kNoId);
  });
}

void Window::find_ends(std::span<const Walker> walkers, bool* ends) const {
  if (rules_.ends) return rules_.ends(walkers, key(kEndingKind), ends);
  std::fill_n(ends, walkers.size(), false);
}

void Window::store(std::span<const Record> records) {
  VertexId* const cells = cells_.data();
  const std::uint32_t first = writers_.begin(graph_.comm().rank());
  with_prefetch(
      records.size(),
      [&](std::size_t i) { prefetch<Access::kWrite>(cells + (records[i].cell - first)); },
      [&](std::size_t i) { cells[records[i].cell - first] = records[i].value; });
}

void Window::deliver() {
  if (graph_.comm().size() == 1) return;
  exchange(graph_.comm(), outbox_, [&](int, std::span<const Record> records) {
    parallel_ranges(records.size(), kChunk, [&](std::size_t begin, std::size_t end) {
      store(records.subspan(begin, end - begin));
    });
  });
}

}  // namespace graphbsp::path
