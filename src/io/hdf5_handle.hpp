// What reading and writing HDF5 share: identifiers that close themselves, and checked calls.
#pragma once

#include <hdf5.h>

#include <array>
#include <mutex>
#include <string>

#include "graphbsp/core/error.hpp"
#include "src/io/hdf5.hpp"

namespace graphbsp::hdf5 {

/// HDF5 is seldom built for several threads, so they take turns. A Check holds the lock.
inline std::unique_lock<std::recursive_mutex> take_turn() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  ~Handle() {
    const auto turn = take_turn();
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// Turns HDF5's failures into one error, and keeps its own reports quiet while it lives.
class Check {
 public:
  explicit Check(Error error) : turn_(take_turn()), error_(std::move(error)) {
    H5Eget_auto2(H5E_DEFAULT, &report_, &report_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  ~Check() { H5Eset_auto2(H5E_DEFAULT, report_, report_data_); }
  Check(const Check&) = delete;
  Check& operator=(const Check&) = delete;

  template <class Status>
  Status operator()(Status status) const {
    if (status < 0) throw Error(error_);
    return status;
  }
  Handle own(hid_t id) const { return Handle((*this)(id)); }

 private:
  std::unique_lock<std::recursive_mutex> turn_;
  Error error_;
  H5E_auto2_t report_ = nullptr;
  void* report_data_ = nullptr;
};

inline Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Files get their names by a rename, so they need no locks, which cluster file systems may lack.
  H5Pset_file_locking(access, false, true);
  // The oldest format that holds attributes of any size.
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST);
  return access;
}

inline Handle text_type(std::size_t width) {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, width);
  H5Tset_cset(type, H5T_CSET_UTF8);
  if (width != H5T_VARIABLE) H5Tset_strpad(type, H5T_STR_NULLPAD);
  return type;
}

inline hid_t stored_type(Type number) {
  const std::array types{H5T_STD_U8LE,  H5T_STD_U32LE,  H5T_STD_U64LE,
                         H5T_STD_I64LE, H5T_IEEE_F32LE, H5T_IEEE_F64LE};
  return types.at(static_cast<std::size_t>(number));
}

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
  return std::is_same_v<T, float> ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

}  // namespace graphbsp::hdf5
