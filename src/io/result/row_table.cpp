#include "src/io/result/row_table.hpp"

#include <endian.h>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"
#include "src/core/checksum.hpp"
#include "src/io/result/labels.hpp"

namespace graphbsp {
namespace {

void require_31_bit_ids(const Graph& graph, bool of_sets) {
  if (graph.names() != nullptr || of_sets) {
    throw bad_input("--output-format drunkardmob holds numbers, and cannot hold names");
  }
  if (const std::int64_t id = raw(largest_id(graph)); id > INT32_MAX) {
    throw bad_input("--output-format drunkardmob holds ids of 31 bits, and cannot hold {}", id);
  }
}

}  // namespace

void RowTable::await_teams() {
  if (result_.comm().teams().size() == 1) return;
  if (window_ == nullptr) {
    throw failure(
        "a job that runs in teams must write its rows through write_walks or rank_sources");
  }
  result_.comm().barrier();
}

std::uint64_t RowTable::place(std::uint64_t my_rows) {
  const std::uint64_t first = result_.comm().allot(my_rows, mark_.rows);
  if (next_row() > end_) throw failure("the job wrote more than its {} rows", end_ - begin_);
  if (result_.format() == ResultFormat::kHdf5) result_.flush();
  return first;
}

void RowTable::start() {
  declare_as_in({});
  layout_ = result_.lay_out();
}

RowTable::Mark RowTable::secure() {
  result_.file().sync();
  mark_.text_bytes = result_.text().size();
  mark_.checksum += result_.comm().sum(result_.file().take_checksum());
  return mark_;
}

// The same pass gives the saved rows' part of the result's checksums.
bool RowTable::holds(const Mark& mark, const std::string& layout) {
  Communicator& comm = result_.comm();
  const File& file = result_.file().file();
  std::uint64_t of_file = 0;
  bool cut_short = ResultSink::datasets_in(layout) != result_.datasets().size();
  const auto read_share = [&](std::uint64_t offset, std::uint64_t bytes) {
    std::uint64_t of_dataset = 0;
    cut_short |= offset + bytes > file.size();
    if (cut_short) return of_dataset;
    file.read_slices(offset + share_begin(bytes, comm.rank(), comm.size()),
                     offset + share_begin(bytes, comm.rank() + 1, comm.size()),
                     [&](std::uint64_t at, std::span<const std::byte> slice) {
                       of_file += checksum_at(at, slice);
                       of_dataset += checksum_at(at - offset, slice);
                     });
    return of_dataset;
  };
  read_share(0, mark.text_bytes);
  std::vector<std::uint64_t> of_datasets(std::min(row_datasets_, result_.datasets().size()));
  for (std::size_t i = 0; i < of_datasets.size() && !cut_short; ++i) {
    of_datasets[i] =
        read_share(ResultSink::offset_in(layout, i), mark.rows * result_.datasets()[i].row_bytes());
  }
  file.forget();  // the system has read ahead, into rows that other nodes will write
  const Votes total = comm.vote({.sum = {of_file, cut_short ? 1U : 0U}});
  if (total.sum[0] != mark.checksum || total.sum[1] > 0) return false;
  for (std::size_t i = 0; i < of_datasets.size(); ++i) result_.add_checksum(i, of_datasets[i]);
  return true;
}

bool RowTable::resume(const Mark& mark, const std::string& layout) {
  declare_as_in(layout);
  if (!holds(mark, layout)) return false;
  mark_ = mark;
  layout_ = layout;
  result_.text().resume_at(mark.text_bytes);
  result_.adopt_layout(layout);
  return true;
}

RankingTable::RankingTable(ResultSink& result, std::uint64_t begin, std::uint64_t end,
                           std::uint64_t top, const NameList* set_names, bool with_precision)
    : RowTable(result, begin, end),
      top_(top),
      of_sets_(set_names != nullptr),
      precision_asked_(with_precision && result.format() == ResultFormat::kHdf5) {
  if (result.format() == ResultFormat::kDrunkardMob) require_31_bit_ids(result.graph(), of_sets_);
  if (of_sets_) set_names_ = NameList(Buffer<char>(set_names->text()));
  declare(precision_asked_);
}

void RankingTable::declare(bool with_precision) {
  const std::uint64_t rows = end_row() - begin_row();
  std::vector<hdf5::Dataset> datasets{{"source", hdf5::Type::kInt64, {rows}},
                                      {"vertex", hdf5::Type::kInt64, {rows, top_}},
                                      {"score", hdf5::Type::kFloat32, {rows, top_}}};
  if (with_precision) datasets.push_back({"precision", hdf5::Type::kFloat32, {rows}});
  with_precision_ = with_precision;
  row_datasets_ = datasets.size();
  result_.declare(std::move(datasets), of_sets_ ? &set_names_ : nullptr);
}

// Rows that release 0.1 saved have no precision, so their result is finished without one.
void RankingTable::declare_as_in(const std::string& layout) {
  if (!precision_asked_) return;
  declare(true);
  if (!layout.empty() && ResultSink::datasets_in(layout) < result_.datasets().size())
    declare(false);
}

void RankingTable::append(const RankingRows& rows) {
  await_teams();
  const PhaseScope writing(Phase::kWrite);
  const std::size_t entries = rows.sources.size() * top_;
  if (rows.vertices.size() != entries || rows.scores.size() != entries ||
      (wants_counts() && rows.counts.size() != entries)) {
    throw failure("the job wrote rankings that are not {} entries long", top_);
  }
  if (with_precision_ && rows.precision.size() != rows.sources.size()) {
    throw failure("the job wrote rankings without a precision for each");
  }
  if (window_ == nullptr || window_->dealing == Dealing::kRuns) return write(rows);
  const RowOrder order(result_.graph().comm(), *window_, rows.sources.size());
  const Buffer<VertexId> sources = order.apply(rows.sources, 1);
  const Buffer<VertexId> vertices = order.apply(rows.vertices, top_);
  const Buffer<float> scores = order.apply(rows.scores, top_);
  const Buffer<std::int32_t> counts = order.apply(rows.counts, wants_counts() ? top_ : 0);
  const Buffer<float> precision = order.apply(rows.precision, with_precision_ ? 1 : 0);
  write({sources, vertices, scores, counts, precision});
}

void RankingTable::write(const RankingRows& rows) {
  const std::uint64_t first = place(rows.sources.size());
  if (result_.format() == ResultFormat::kHdf5) {
    result_.write_rows(0, first, std::as_bytes(rows.sources));
    result_.write_rows(1, first, std::as_bytes(rows.vertices));
    result_.write_rows(2, first, std::as_bytes(rows.scores));
    if (with_precision_) result_.write_rows(3, first, std::as_bytes(rows.precision));
    return;
  }
  wants_counts() ? pack_for_drunkardmob(rows) : print(rows);
  result_.text().flush();
}

// Slices are of entries, as a row may be as long as the graph has vertices.
void RankingTable::print(const RankingRows& rows) {
  const auto print_slice = [&](std::size_t first, std::size_t count) {
    const std::size_t first_row = count == 0 ? 0 : first / top_;
    const std::size_t end_row = count == 0 ? 0 : (first + count - 1) / top_ + 1;
    const Labels sources(result_.graph(),
                         rows.sources.subspan(first_row, of_sets_ ? 0 : end_row - first_row));
    const Labels vertices(result_.graph(), rows.vertices.subspan(first, count));
    result_.text().add(count, [&](std::size_t i, Lines& lines) {
      if (rows.vertices[first + i] == kNoId) return;
      const std::size_t row = (first + i) / top_;
      of_sets_ ? lines.name(set_names_[raw(rows.sources[row])])
               : sources.print(row - first_row, lines);
      vertices.print(i, lines);
      lines.number(rows.scores[first + i]);
      vertices.print_side(i, lines);
      lines.end_line();
    });
  };
  for_each_text_slice(result_.graph(), rows.vertices.size(), 3, print_slice);
}

void RankingTable::pack_for_drunkardmob(const RankingRows& rows) {
  const auto pack_slice = [&](std::size_t first, std::size_t count) {
    result_.text().add(count, [&](std::size_t i, Lines& bytes) {
      const auto put = [&](std::int64_t value) {
        const std::uint32_t big_endian = htobe32(static_cast<std::uint32_t>(value));
        std::memcpy(bytes.text().extend(sizeof(big_endian)), &big_endian, sizeof(big_endian));
      };
      const std::size_t row = first + i;
      put(raw(rows.sources[row]));
      for (std::size_t entry = row * top_; entry < (row + 1) * top_; ++entry) {
        put(raw(rows.vertices[entry]));
        put(rows.vertices[entry] == kNoId ? -1 : rows.counts[entry]);
      }
    });
  };
  for_each_text_slice(result_.graph(), rows.sources.size(), top_ + 1, pack_slice);
}

WalkTable::WalkTable(ResultSink& result, std::uint64_t begin, std::uint64_t end,
                     std::uint64_t length)
    : RowTable(result, begin, end), length_(length) {
  row_datasets_ = 1;
  result.declare({{"walk", hdf5::Type::kInt64, {end - begin, length}}});
}

void WalkTable::append(std::span<const VertexId> walks) {
  await_teams();
  const PhaseScope writing(Phase::kWrite);
  if (walks.size() % length_ != 0) throw failure("the job wrote a walk that is cut short");
  const std::uint64_t first_row = place(walks.size() / length_);
  if (result_.format() == ResultFormat::kHdf5) {
    result_.write_rows(0, first_row, std::as_bytes(walks));
    return;
  }
  const auto print_slice = [&](std::size_t first, std::size_t count) {
    const std::span<const VertexId> slice = walks.subspan(first * length_, count * length_);
    const Labels labels(result_.graph(), slice);
    result_.text().add(count, [&](std::size_t row, Lines& lines) {
      const std::size_t begin = row * length_;
      std::size_t i = begin;
      for (; i < begin + length_ && slice[i] != kNoId; ++i) labels.print(i, lines);
      if (i > begin) lines.end_line();
    });
  };
  for_each_text_slice(result_.graph(), walks.size() / length_, length_, print_slice);
  result_.text().flush();
}

}  // namespace graphbsp
