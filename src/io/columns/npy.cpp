#include <fmt/ranges.h>

#include <algorithm>

#include "graphbsp/core/file.hpp"
#include "src/io/columns/column_files.hpp"
#include "src/io/formats/npy_header.hpp"

namespace graphbsp {
namespace {

/// A block stays in a core's own cache between being read and being used.
constexpr std::uint64_t kBlockRows = 1 << 14;

class NpyEdges : public ColumnSource {
 public:
  NpyEdges(const std::string& path, bool rows_are_edges) : file_(path, File::Mode::kRead) {
    std::string head(std::min<std::uint64_t>(file_.size(), NpyHeader::kMaxBytes), '\0');
    file_.read(0, std::as_writable_bytes(std::span(head)));
    header_ = read_npy_header(head, path);
    const std::vector<std::uint64_t>& shape = header_.shape;
    if (shape.size() != 2 || (shape[0] != 2 && shape[1] != 2)) {
      throw bad_input(
          "{} is a NumPy array of shape ({}), and edges have the shape (E, 2) or (2, E): save "
          "weighted edges as CSV or Parquet, and a matrix with scipy.io.mmwrite",
          path, fmt::join(shape, ", "));
    }
    if (header_.kind != 'i' && header_.kind != 'u') {
      throw bad_input("{} is a NumPy array of {}: save ids as integers, with astype('int64')", path,
                      header_.kind == 'f' ? "floats" : "truth values");
    }
    if (shape[0] == shape[1] && !rows_are_edges) {
      throw bad_input(
          "{} is a NumPy array of shape (2, 2), which is ambiguous: give --columns 1,2 if each "
          "row is an edge, and else save its transpose and give that option",
          path);
    }
    if (file_.size() - header_.data_offset != header_.data_bytes) {
      throw bad_input("{} is truncated or holds several arrays: its shape takes {} bytes, not {}",
                      path, header_.data_bytes, file_.size() - header_.data_offset);
    }
    edges_ = shape[1] == 2 ? shape[0] : shape[1];
    ends_adjoin_ = (shape[1] == 2) != header_.fortran_order;
  }

  std::vector<std::string> headings() const override { return {}; }
  std::uint64_t block_count() const override { return (edges_ + kBlockRows - 1) / kBlockRows; }

  void read(std::uint64_t block, std::span<const std::uint32_t> columns,
            const TakeRows& take) override {
    const std::uint64_t first = block * kBlockRows;
    const std::size_t rows = std::min(kBlockRows, edges_ - first);
    const std::uint32_t item = header_.item_bytes;
    space_.resize(2 * rows * item);
    if (ends_adjoin_) {
      file_.read(header_.data_offset + 2 * first * item, space_);
    } else {
      file_.read(header_.data_offset + first * item, space_.span().first(rows * item));
      file_.read(header_.data_offset + (edges_ + first) * item, space_.span().last(rows * item));
    }
    for (std::size_t at = 0; header_.big_endian && at < space_.size(); at += item) {
      std::reverse(&space_[at], &space_[at] + item);
    }
    std::vector<TypedColumn> views;
    views.reserve(columns.size());
    for (const std::size_t column : columns) {
      views.push_back({header_.kind, item, &space_[column * item * (ends_adjoin_ ? 1 : rows)],
                       ends_adjoin_ ? 2 * item : item});
    }
    take(views, rows);
  }

 private:
  File file_;
  NpyHeader header_;
  std::uint64_t edges_ = 0;
  bool ends_adjoin_ = false;  // in the file; else all sources come before all targets
  Buffer<std::byte> space_;
};

}  // namespace

std::unique_ptr<ColumnSource> open_npy(const std::string& path, bool rows_are_edges) {
  return std::make_unique<NpyEdges>(path, rows_are_edges);
}

}  // namespace graphbsp
