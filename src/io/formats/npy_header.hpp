// The header of a NumPy .npy file, versions 1 to 3.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graphbsp {

struct NpyHeader {
  /// No header is longer.
  static constexpr std::size_t kMaxBytes = 1 << 16;

  char kind = 'i';  // as in NumPy: b for bool, i, u or f
  std::uint32_t item_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;  // the first index runs fastest
  std::vector<std::uint64_t> shape;
  std::uint64_t data_offset = 0;
  std::uint64_t data_bytes = 0;  // what the shape takes; the file may have been cut short
};

bool is_npy(std::string_view head);

/// `head` is the file's first kMaxBytes, or all of it. Anything but an array of plain numbers is
/// bad input, with `file` in the message.
NpyHeader read_npy_header(std::string_view head, const std::string& file);

}  // namespace graphbsp
