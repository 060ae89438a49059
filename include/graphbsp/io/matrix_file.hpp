// A user's matrix of numbers with a row for each vertex, such as features.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

/// An array of one dimension counts as a single column. Every failure names the file.
class MatrixFile {
 public:
  /// A .npy file, or a dataset of an HDF5 file. The dataset needs no name if it is the only one.
  static std::unique_ptr<MatrixFile> open(const std::string& path, const std::string& dataset);
  virtual ~MatrixFile() = default;

  const std::string& name() const { return name_; }
  std::uint64_t rows() const { return rows_; }
  std::uint64_t columns() const { return columns_; }
  /// What reading a compressed file takes outside the memory budget, until it is closed.
  virtual std::uint64_t unpacking_bytes() const { return 0; }

  /// Whole rows, one after the other. A value that is not finite as a float is bad input.
  Buffer<float> read(std::uint64_t first_row, std::uint64_t count) const;

 protected:
  explicit MatrixFile(std::string name) : name_(std::move(name)) {}
  void set_shape(std::span<const std::uint64_t> shape);

 private:
  virtual void convert(std::uint64_t first_row, std::uint64_t count, float* values) const = 0;

  std::string name_;
  std::uint64_t rows_ = 0;
  std::uint64_t columns_ = 0;
};

/// Collective. Row i belongs to the vertex with the ith smallest id. Each rank reads a share of the
/// file, and gets `receive(vertices, rows)` for runs of its own vertices, in rising order of id.
void read_vertex_rows(
    const Graph& graph, const MatrixFile& matrix,
    const std::function<void(std::span<const Vertex>, std::span<const float>)>& receive);

}  // namespace graphbsp
