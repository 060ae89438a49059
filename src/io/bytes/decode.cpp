#include "src/io/bytes/decode.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cerrno>

#include "graphbsp/core/error.hpp"

namespace graphbsp {
namespace {

using namespace std::string_view_literals;

constexpr std::array<std::pair<std::string_view, const char*>, 5> kByteOrderMarks{{
    {"\xEF\xBB\xBF", ""},
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
}};

/// The spellings that Python users know, beside iconv's own.
std::string iconv_name(const std::string& encoding) {
  if (boost::istarts_with(encoding, "utf-8") || boost::iequals(encoding, "utf8")) return "";
  if (boost::iequals(encoding, "latin-1")) return "latin1";
  if (boost::iequals(encoding, "utf-16-le")) return "UTF-16LE";
  return boost::iequals(encoding, "utf-16-be") ? "UTF-16BE" : encoding;
}

class Decoded : public ByteStream {
 public:
  Decoded(StreamPtr encoded, std::string encoding)
      : ByteStream(encoded->name()),
        encoded_(std::move(encoded)),
        encoding_(std::move(encoding)),
        converter_(iconv_open("UTF-8", encoding_.c_str())) {
    if (converter_ == reinterpret_cast<iconv_t>(-1)) {
      throw bad_input("--encoding: '{}' is unknown; `iconv -l` lists the encodings", encoding_);
    }
  }
  ~Decoded() override { iconv_close(converter_); }

 private:
  std::size_t pull(std::span<char> into) override {
    constexpr std::size_t kLongestCharacter = 16;
    while (true) {
      const std::string_view input = encoded_->peek_at_least(kLongestCharacter);
      if (input.empty()) return 0;
      char* from = const_cast<char*>(input.data());
      char* to = into.data();
      std::size_t input_left = input.size();
      std::size_t output_left = into.size();
      iconv(converter_, &from, &input_left, &to, &output_left);
      encoded_->skip(input.size() - input_left);
      lines_ += std::count(into.data(), to, '\n');
      if (to != into.data()) return to - into.data();
      if (input_left == input.size()) {
        throw bad_input("{}, line {}: the text is not valid {}", name(), lines_ + 1, encoding_);
      }
    }
  }

  StreamPtr encoded_;
  std::string encoding_;
  iconv_t converter_;
  std::uint64_t lines_ = 0;
};

}  // namespace

Decoding decode(StreamPtr& stream, const std::string& encoding) {
  Decoding decoding{iconv_name(encoding)};
  for (const auto& [mark, marked_encoding] : kByteOrderMarks) {
    if (!stream->peek(4).starts_with(mark)) continue;
    stream->skip(mark.size());
    decoding = {marked_encoding, mark.size()};
    break;
  }
  if (!decoding.encoding.empty()) {
    stream = std::make_unique<Decoded>(std::move(stream), decoding.encoding);
  }
  return decoding;
}

}  // namespace graphbsp
