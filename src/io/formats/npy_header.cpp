#include "src/io/formats/npy_header.hpp"

#include <charconv>

#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

/// The text after `'key':` in the header, which is a Python dictionary.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  return colon == std::string_view::npos ? "" : trimmed(dictionary.substr(colon + 1));
}

/// Takes a type such as `'<i8'`. False for any but plain numbers.
bool read_type(std::string_view text, NpyHeader& header) {
  if (text.size() < 5 || text[4] != text[0]) return false;
  header.big_endian = text[1] == '>';
  header.kind = text[2];
  header.item_bytes = text[3] - '0';
  return std::string_view("biuf").contains(text[2]) && std::string_view("1248").contains(text[3]);
}

/// Takes a tuple such as `(3, 2)`. False if it is none, or describes more bytes than a file has.
bool read_shape(std::string_view text, NpyHeader& header) {
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos) return false;
  header.data_bytes = header.item_bytes;
  Fields fields(text.substr(1, text.find(')') - 1), ',');
  for (Field field; fields.next(field) && !field.text.empty();) {
    std::uint64_t length = 0;
    if (std::from_chars(field.text.begin(), field.text.end(), length).ec != std::errc{} ||
        __builtin_mul_overflow(header.data_bytes, length, &header.data_bytes)) {
      return false;
    }
    header.shape.push_back(length);
  }
  return header.data_bytes <= INT64_MAX;
}

}  // namespace

bool is_npy(std::string_view head) { return head.starts_with("\x93NUMPY"); }

NpyHeader read_npy_header(std::string_view head, const std::string& file) {
  constexpr std::size_t kVersionAt = 6;
  constexpr std::size_t kLengthAt = 8;
  if (!is_npy(head)) throw bad_input("{} is not a .npy file, as numpy.save writes them", file);
  const auto damaged = [&] { return bad_input("{} has a damaged or cut-off .npy header", file); };
  std::uint32_t length = 0;
  if (head.size() < kLengthAt + sizeof length) throw damaged();
  const std::size_t length_bytes = head[kVersionAt] == 1 ? 2 : 4;
  std::memcpy(&length, &head[kLengthAt], length_bytes);
  NpyHeader header;
  header.data_offset = kLengthAt + length_bytes + length;
  if (header.data_offset > head.size()) throw damaged();

  const std::string_view dictionary = head.substr(kLengthAt + length_bytes, length);
  const std::string_view type = value_of(dictionary, "descr");
  if (!read_type(type, header)) {
    throw bad_input("{} is a NumPy array of the type {}, and not of plain numbers", file,
                    shown(type.substr(0, type.find(", 'fortran_order"))));
  }
  header.fortran_order = value_of(dictionary, "fortran_order").starts_with("True");
  if (!read_shape(value_of(dictionary, "shape"), header)) throw damaged();
  return header;
}

}  // namespace graphbsp
