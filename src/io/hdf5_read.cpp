#include <algorithm>
#include <cstring>
#include <fstream>

#include "graphbsp/core/file.hpp"
#include "src/io/hdf5_handle.hpp"

namespace graphbsp::hdf5 {
namespace {

Check reading(const std::string& file, const std::string& what) {
  return Check(bad_input("cannot read {} in {}: it is missing or damaged", what, file));
}

/// `fetch(type, into)` reads `count` elements that are stored as `stored`.
template <class T, class Fetch>
std::vector<T> read_values(hid_t stored, std::size_t count, Fetch&& fetch) {
  std::vector<T> values(count);
  if (count == 0) return values;
  if constexpr (!std::is_same_v<T, std::string>) {
    fetch(native_type<T>(), values.data());
  } else if (H5Tis_variable_str(stored) > 0) {
    std::vector<char*> texts(count);
    fetch(stored, texts.data());
    for (std::size_t i = 0; i < count; ++i) {
      if (texts[i] != nullptr) values[i] = texts[i];
      H5free_memory(texts[i]);
    }
  } else {
    const std::size_t width = H5Tget_size(stored);
    std::string padded(count * width, '\0');
    fetch(stored, padded.data());
    for (std::size_t i = 0; i < count; ++i) {
      values[i].assign(&padded[i * width], strnlen(&padded[i * width], width));
    }
  }
  return values;
}

Attribute read_attribute(const Check& check, hid_t attribute) {
  const Handle type = check.own(H5Aget_type(attribute));
  const Handle space = check.own(H5Aget_space(attribute));
  const std::size_t count = check(H5Sget_simple_extent_npoints(space));
  const bool list = H5Sget_simple_extent_type(space) != H5S_SCALAR;
  const auto fetch = [&](hid_t as, void* into) { check(H5Aread(attribute, as, into)); };
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_STRING) {
    std::vector<std::string> texts = read_values<std::string>(type, count, fetch);
    return list ? Attribute(texts) : Attribute(texts[0]);
  }
  if (list) return read_values<double>(type, count, fetch);
  if (kind == H5T_FLOAT) return read_values<double>(type, 1, fetch)[0];
  if (H5Tget_sign(type) == H5T_SGN_NONE) return read_values<std::uint64_t>(type, 1, fetch)[0];
  return read_values<std::int64_t>(type, 1, fetch)[0];
}

/// Some whole rows of a dataset.
class Rows {
 public:
  Rows(const Check& check, hid_t file, const std::string& dataset,
       std::span<const std::uint64_t> shape, std::uint64_t first_row, std::uint64_t max_rows)
      : check_(check),
        dataset_(check.own(H5Dopen2(file, dataset.c_str(), H5P_DEFAULT))),
        start_(shape.size()),
        sizes_(shape.begin(), shape.end()) {
    start_[0] = std::min(first_row, shape[0]);
    sizes_[0] = std::min<std::uint64_t>(max_rows, shape[0] - start_[0]);
  }

  Handle type() const { return check_.own(H5Dget_type(dataset_)); }
  std::size_t values() const { return H5Sget_simple_extent_npoints(wanted()); }
  void read(hid_t as, void* into) const {
    const Handle space = check_.own(H5Dget_space(dataset_));
    check_(
        H5Sselect_hyperslab(space, H5S_SELECT_SET, start_.data(), nullptr, sizes_.data(), nullptr));
    check_(H5Dread(dataset_, as, wanted(), space, H5P_DEFAULT, into));
  }

 private:
  Handle wanted() const {
    return check_.own(H5Screate_simple(static_cast<int>(sizes_.size()), sizes_.data(), nullptr));
  }

  const Check& check_;
  Handle dataset_;
  std::vector<hsize_t> start_;
  std::vector<hsize_t> sizes_;
};

template <class Info>
herr_t collect_name(hid_t /*place*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

bool is_hdf5(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string signature(kSignature.size(), '\0');
  std::ifstream(path).read(signature.data(), std::ssize(signature));
  return signature == kSignature;
}

Reader::Reader(const std::filesystem::path& path) : name_(path.string()) {
  const File readable(path, File::Mode::kRead);  // says why, if it is not
  const Check check(is_hdf5(path) ? bad_input("{} is cut short or damaged", name_)
                                  : bad_input("{} is not an HDF5 file", name_));
  file_ = check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access()));
}

Reader::~Reader() {
  const auto turn = take_turn();
  H5Fclose(file_);
}

Attributes Reader::attributes() const {
  const Check check = reading(name_, "the attributes");
  std::vector<std::string> names;
  check(H5Aiterate2(file_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name, &names));
  Attributes all;
  for (const std::string& name : names) {
    const Handle attribute = check.own(H5Aopen(file_, name.c_str(), H5P_DEFAULT));
    const H5T_class_t kind = H5Tget_class(check.own(H5Aget_type(attribute)));
    if (kind != H5T_STRING && kind != H5T_FLOAT && kind != H5T_INTEGER) continue;
    all[name] = read_attribute(check, attribute);
  }
  return all;
}

std::vector<std::string> Reader::dataset_names() const {
  const Check check = reading(name_, "the datasets");
  std::vector<std::string> names;
  check(H5Literate(file_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name, &names));
  std::erase_if(names, [&](const std::string& name) { return !has(name); });
  return names;
}

bool Reader::has(const std::string& dataset) const {
  const Check check = reading(name_, dataset);
  if (H5Lexists(file_, dataset.c_str(), H5P_DEFAULT) <= 0) return false;
  return H5Iget_type(check.own(H5Oopen(file_, dataset.c_str(), H5P_DEFAULT))) == H5I_DATASET;
}

Dataset Reader::describe(const std::string& dataset) const {
  const Check check = reading(name_, dataset);
  const Handle opened = check.own(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT));
  const Handle space = check.own(H5Dget_space(opened));
  const Handle type = check.own(H5Dget_type(opened));
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space) - 1) + 1);  // no scalars
  check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  const haddr_t offset = H5Dget_offset(opened);

  Dataset found{dataset, Type::kText, {sizes.begin(), sizes.end()}};
  found.offset = offset == HADDR_UNDEF ? 0 : offset;
  if (H5Tget_class(type) == H5T_STRING) {
    found.text_width = H5Tis_variable_str(type) > 0 ? 0 : H5Tget_size(type);
    return found;
  }
  for (int number = 0; Type{number} != Type::kText; ++number) {
    found.type = Type{number};
    if (H5Tequal(type, stored_type(found.type)) > 0) return found;
  }
  throw bad_input("{} in {} has a type that graphbsp does not write", dataset, name_);
}

template <class T>
std::vector<T> Reader::read(const std::string& dataset, std::uint64_t first_row,
                            std::uint64_t max_rows) const {
  const std::vector<std::uint64_t> shape = describe(dataset).shape;
  const Check check = reading(name_, dataset);
  const Rows rows(check, file_, dataset, shape, first_row, max_rows);
  return read_values<T>(rows.type(), rows.values(),
                        [&](hid_t as, void* into) { rows.read(as, into); });
}

std::string Reader::read_bytes(const std::string& dataset, std::uint64_t first_row,
                               std::uint64_t max_rows) const {
  const Dataset found = describe(dataset);
  std::string bytes;
  if (found.type == Type::kText && found.text_width == 0) {
    for (const std::string& text : read<std::string>(dataset, first_row, max_rows)) {
      bytes.append(text).push_back('\0');
    }
    return bytes;
  }
  const Check check = reading(name_, dataset);
  const Rows rows(check, file_, dataset, found.shape, first_row, max_rows);
  bytes.resize(rows.values() * H5Tget_size(rows.type()));
  if (!bytes.empty()) rows.read(rows.type(), bytes.data());
  return bytes;
}

using Row = std::uint64_t;
template std::vector<std::int64_t> Reader::read(const std::string&, Row, Row) const;
template std::vector<std::uint64_t> Reader::read(const std::string&, Row, Row) const;
template std::vector<float> Reader::read(const std::string&, Row, Row) const;
template std::vector<double> Reader::read(const std::string&, Row, Row) const;
template std::vector<std::string> Reader::read(const std::string&, Row, Row) const;

}  // namespace graphbsp::hdf5
