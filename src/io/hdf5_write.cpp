// HDF5 cannot recover from a write that fails, so each function first reserves the space for it.
#include <bit>
#include <cstring>

#include "graphbsp/core/file.hpp"
#include "graphbsp/core/ids.hpp"
#include "graphbsp/core/memory.hpp"
#include "src/io/hdf5_handle.hpp"

namespace graphbsp::hdf5 {
namespace {

static_assert(std::endian::native == std::endian::little, "datasets are written as raw bytes");

constexpr std::size_t kPage = 4 * kKiB;
constexpr std::size_t kHeaderBytesPerDataset = kKiB;

Handle space_of(std::span<const std::uint64_t> shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return Handle(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

template <class T>
void write_attribute(const Check& check, hid_t file, const std::string& name,
                     std::span<const T> values, bool list) {
  const Handle space = list ? space_of({{values.size()}}) : check.own(H5Screate(H5S_SCALAR));
  const auto write = [&](hid_t type, const void* data) {
    const Handle attribute =
        check.own(H5Acreate2(file, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    if (!values.empty()) check(H5Awrite(attribute, type, data));
  };
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<const char*> texts;
    for (const std::string& text : values) texts.push_back(text.c_str());
    write(text_type(H5T_VARIABLE), texts.data());
  } else {
    write(native_type<T>(), values.data());
  }
}

}  // namespace

std::uint64_t Dataset::row_bytes() const {
  constexpr std::array kNumberBytes{1, 4, 8, 8, 4, 8};
  std::uint64_t bytes = type == Type::kText ? text_width : kNumberBytes[raw(type)];
  for (std::size_t axis = 1; axis < shape.size(); ++axis) bytes *= shape[axis];
  return bytes;
}

void lay_out(const std::filesystem::path& path, std::span<Dataset> datasets) {
  const std::size_t header_bytes = kPage + datasets.size() * kHeaderBytesPerDataset;
  const File on_disk(path, File::Mode::kCreate);
  on_disk.reserve(2 * header_bytes);

  const Check check(failure("cannot lay out {}", path.string()));
  const Handle access = file_access();
  check(H5Pset_meta_block_size(access, header_bytes));
  const Handle creation = check.own(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_layout(creation, H5D_CONTIGUOUS));
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  check(H5Pset_obj_track_times(creation, false));

  // Closing sets the file's length, which must not fail either.
  std::uint64_t total_bytes = header_bytes;
  for (const Dataset& dataset : datasets) total_bytes += dataset.bytes();
  on_disk.reserve(total_bytes);

  // The root group would otherwise carry the time, and equal graphs would not be equal files.
  const Handle root = check.own(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_obj_track_times(root, false));
  Handle file = check.own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, root, access));
  for (Dataset& dataset : datasets) {
    const Handle type = dataset.type == Type::kText ? text_type(dataset.text_width)
                                                    : check.own(H5Tcopy(stored_type(dataset.type)));
    const Handle made =
        check.own(H5Dcreate2(file, dataset.name.c_str(), type, space_of(dataset.shape), H5P_DEFAULT,
                             creation, H5P_DEFAULT));
    dataset.offset = dataset.bytes() == 0 ? 0 : H5Dget_offset(made);
  }
  check(H5Fclose(file.release()));
  on_disk.reserve(on_disk.size());
}

void add_texts(const std::filesystem::path& path, const std::string& dataset,
               std::uint64_t all_rows, std::uint64_t first_row,
               std::span<const char* const> texts) {
  constexpr std::size_t kBytesPerText = 64;  // of HDF5's references and heap headers, at most
  std::uint64_t room = kMiB + (first_row == 0 ? all_rows * kBytesPerText : 0);
  for (const char* text : texts) room += 2 * (std::strlen(text) + kBytesPerText);
  const File on_disk(path, File::Mode::kUpdate);
  on_disk.reserve(on_disk.size() + room);

  const Check check(failure("cannot write {} to {}", dataset, path.string()));
  Handle file = check.own(H5Fopen(path.c_str(), H5F_ACC_RDWR, file_access()));
  {
    const Handle type = text_type(H5T_VARIABLE);
    const Handle all = space_of({{all_rows}});
    const Handle made = check.own(
        check(H5Lexists(file, dataset.c_str(), H5P_DEFAULT)) > 0
            ? H5Dopen2(file, dataset.c_str(), H5P_DEFAULT)
            : H5Dcreate2(file, dataset.c_str(), type, all, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    const hsize_t start = first_row;
    const hsize_t count = texts.size();
    check(H5Sselect_hyperslab(all, H5S_SELECT_SET, &start, nullptr, &count, nullptr));
    check(H5Dwrite(made, type, space_of({{count}}), all, H5P_DEFAULT, texts.data()));
  }
  check(H5Fclose(file.release()));
  on_disk.sync();
}

void add_attributes(const std::filesystem::path& path, const Attributes& attributes) {
  const File on_disk(path, File::Mode::kUpdate);
  std::uint64_t room = 16 * kPage;
  for (const auto& [name, value] : attributes) room += kKiB + 8 * to_text(value).size();
  on_disk.reserve(on_disk.size() + room);

  const Check check(failure("cannot write the attributes of {}", path.string()));
  Handle file = check.own(H5Fopen(path.c_str(), H5F_ACC_RDWR, file_access()));
  for (const auto& attribute : attributes) {
    if (check(H5Aexists(file, attribute.first.c_str())) > 0) continue;
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
            write_attribute(check, file, attribute.first, std::span(&value, 1), false);
          } else {
            write_attribute(check, file, attribute.first, std::span(value), true);
          }
        },
        attribute.second);
  }
  check(H5Fclose(file.release()));
  on_disk.sync();
}

}  // namespace graphbsp::hdf5
