// HDF5 converts the numbers of both formats to floats.
#include "graphbsp/io/matrix_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "graphbsp/core/file.hpp"
#include "graphbsp/io/memory_table.hpp"
#include "src/io/formats/npy_header.hpp"
#include "src/io/hdf5_handle.hpp"

namespace graphbsp {
namespace {

using hdf5::Check;
using hdf5::Handle;

Handle type_of(const NpyHeader& header, const std::string& file) {
  const Check check(
      bad_input("{} holds numbers of {} bytes: save them as float32", file, header.item_bytes));
  const bool real = header.kind == 'f';
  check(real && header.item_bytes < 2 ? -1 : 0);
  const hid_t real_type = header.item_bytes == 8 ? H5T_IEEE_F64LE : H5T_IEEE_F32LE;
  const hid_t whole_type = header.kind == 'i' ? H5T_STD_I64LE : H5T_STD_U64LE;
  Handle type = check.own(H5Tcopy(real ? real_type : whole_type));
  if (real && header.item_bytes == 2) {  // IEEE's half precision, which HDF5 1.10 has no name for
    check(H5Tset_fields(type, 15, 10, 5, 0, 10));
    check(H5Tset_ebias(type, 15));
  }
  check(H5Tset_size(type, header.item_bytes));
  check(H5Tset_order(type, header.big_endian ? H5T_ORDER_BE : H5T_ORDER_LE));
  return type;
}

class NpyMatrix : public MatrixFile {
 public:
  NpyMatrix(File file, const NpyHeader& header)
      : MatrixFile(file.name()),
        file_(std::move(file)),
        header_(header),
        type_(type_of(header, name())) {
    set_shape(header.shape);
    if (file_.size() < header.data_offset + header.data_bytes) {
      throw bad_input("{} is cut short", name());
    }
  }

 private:
  void convert(std::uint64_t first_row, std::uint64_t count, float* values) const override {
    if (!header_.fortran_order) {
      std::ranges::copy(items(first_row * columns(), count * columns()), values);
      return;
    }
    for (std::uint64_t column = 0; column < columns(); ++column) {
      const Buffer<float> run = items(column * rows() + first_row, count);
      for (std::uint64_t row = 0; row < count; ++row) values[row * columns() + column] = run[row];
    }
  }

  Buffer<float> items(std::uint64_t first, std::size_t count) const {
    const std::size_t bytes = header_.item_bytes;
    Buffer<float> values(count * std::max(bytes, sizeof(float)) / sizeof(float));
    file_.read(header_.data_offset + first * bytes,
               std::as_writable_bytes(values.span()).first(count * bytes));
    const Check check(bad_input("cannot read the numbers in {}", name()));
    check(H5Tconvert(type_, H5T_NATIVE_FLOAT, count, values.data(), nullptr, H5P_DEFAULT));
    values.resize(count);
    return values;
  }

  File file_;
  NpyHeader header_;
  Handle type_;
};

class Hdf5Matrix : public MatrixFile {
 public:
  Hdf5Matrix(const std::string& path, const std::string& dataset)
      : MatrixFile(fmt::format("{}:{}", path, dataset)),
        band_(band_of(open_dataset(path, dataset, {}))),
        dataset_(open_dataset(path, dataset, band_)) {
    const Check check = reading();
    const Handle space = check.own(H5Dget_space(dataset_));
    std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space)));
    check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
    set_shape(std::vector<std::uint64_t>(sizes.begin(), sizes.end()));
    // h5py stores booleans as an enumeration.
    const H5T_class_t kind = H5Tget_class(check.own(H5Dget_type(dataset_)));
    if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) {
      throw bad_input("{} does not hold numbers", name());
    }
  }

  // A chunk passes through the filters in copies, and inflating doubles its buffer as it goes.
  std::uint64_t unpacking_bytes() const override { return (band_.chunks + 3) * band_.chunk_bytes; }

 private:
  /// The compressed chunks that lie side by side. Rows are read in rising order, so with that many
  /// in HDF5's cache each chunk is unpacked once.
  struct Band {
    std::uint64_t chunks;
    std::uint64_t chunk_bytes;
  };

  Band band_of(const Handle& dataset) const {
    const Check check = reading();
    const Handle storage = check.own(H5Dget_create_plist(dataset));
    const Handle space = check.own(H5Dget_space(dataset));
    if (check(H5Pget_nfilters(storage)) == 0 || check(H5Sget_simple_extent_ndims(space)) > 2)
      return {};
    std::array<hsize_t, 2> sizes{1, 1};
    std::array<hsize_t, 2> chunk{1, 1};
    check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
    check(H5Pget_chunk(storage, chunk.size(), chunk.data()));
    return {(sizes[1] + chunk[1] - 1) / chunk[1],
            chunk[0] * chunk[1] * H5Tget_size(check.own(H5Dget_type(dataset)))};
  }
  static Handle open_dataset(const std::string& path, const std::string& dataset, Band band) {
    const Check check(bad_input("{} has no dataset '{}'", path, dataset));
    const Handle file = check.own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
    const Handle access = check.own(H5Pcreate(H5P_DATASET_ACCESS));
    // A band's chunks take consecutive slots, so none evicts another.
    if (band.chunks > 0)
      check(H5Pset_chunk_cache(access, 2 * band.chunks + 1, band.chunks * band.chunk_bytes, 0));
    return check.own(H5Dopen2(file, dataset.c_str(), access));
  }
  Check reading() const {
    return Check(
        bad_input("cannot read {}: it is damaged, or has a compression other than gzip", name()));
  }

  void convert(std::uint64_t first_row, std::uint64_t count, float* values) const override {
    const Check check = reading();
    const std::array<hsize_t, 2> start{first_row, 0};
    const std::array<hsize_t, 2> sizes{count, columns()};
    const Handle space = check.own(H5Dget_space(dataset_));
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
    const Handle wanted =
        check.own(H5Screate_simple(H5Sget_simple_extent_ndims(space), sizes.data(), nullptr));
    check(H5Dread(dataset_, H5T_NATIVE_FLOAT, wanted, space, H5P_DEFAULT, values));
  }

  Band band_;
  Handle dataset_;
};

class MatrixInMemory : public MatrixFile {
 public:
  MatrixInMemory(const std::string& name, const MemoryTable& table)
      : MatrixFile(name), table_(table) {
    set_shape({{table.rows(), table.columns.size()}});
    for (const MemoryColumn& column : table.columns) {
      if (column.kind != 'f' || column.rows != rows()) {
        throw bad_input("{} needs columns of floats, all of one length", name);
      }
    }
  }

 private:
  template <class Real>
  static float item(const MemoryColumn& column, std::ptrdiff_t row) {
    Real value;
    std::memcpy(&value, column.items + row * column.stride, sizeof(value));
    return static_cast<float>(value);
  }

  void convert(std::uint64_t first_row, std::uint64_t count, float* values) const override {
    for (std::uint64_t row = first_row; row < first_row + count; ++row) {
      for (const MemoryColumn& column : table_.columns) {
        *values++ = column.item_bytes == 4 ? item<float>(column, row) : item<double>(column, row);
      }
    }
  }

  const MemoryTable& table_;
};

}  // namespace

std::unique_ptr<MatrixFile> MatrixFile::open(const std::string& path, const std::string& dataset) {
  if (const MemoryTable* table = find_table(path)) {
    if (!dataset.empty()) throw bad_input("{} is in memory, and has no datasets", path);
    return std::make_unique<MatrixInMemory>(path, *table);
  }
  if (hdf5::is_hdf5(path)) {
    const std::vector<std::string> names = hdf5::Reader(path).dataset_names();
    if (dataset.empty() && names.size() != 1) {
      throw bad_input("say which dataset is meant, as in {}:NAME; it has [{}]", path,
                      fmt::join(names, ", "));
    }
    return std::make_unique<Hdf5Matrix>(path, dataset.empty() ? names[0] : dataset);
  }
  File file(path, File::Mode::kRead);
  std::string head(std::min<std::uint64_t>(file.size(), NpyHeader::kMaxBytes), '\0');
  file.read(0, std::as_writable_bytes(std::span(head)));
  if (!is_npy(head)) {
    throw bad_input("{} is neither a .npy nor an HDF5 file: write it with numpy.save", path);
  }
  if (!dataset.empty()) throw bad_input("{} is a .npy file, which has no datasets", path);
  return std::make_unique<NpyMatrix>(std::move(file), read_npy_header(head, path));
}

void MatrixFile::set_shape(std::span<const std::uint64_t> shape) {
  if (shape.empty() || shape.size() > 2 || shape.back() == 0) {
    throw bad_input("{} has the shape ({}), where (vertices, columns) is needed", name_,
                    fmt::join(shape, ", "));
  }
  rows_ = shape[0];
  columns_ = shape.size() == 2 ? shape[1] : 1;
}

Buffer<float> MatrixFile::read(std::uint64_t first_row, std::uint64_t count) const {
  Buffer<float> values(count * columns_);
  if (count > 0) convert(first_row, count, values.data());
  const float* const bad = std::ranges::find_if(values, [](float x) { return !std::isfinite(x); });
  if (bad != values.end()) {
    const std::uint64_t at = bad - values.begin();
    throw bad_input("{} has {} at [{}, {}]: every value must be finite as a float32", name_, *bad,
                    first_row + at / columns_, at % columns_);
  }
  return values;
}

}  // namespace graphbsp
