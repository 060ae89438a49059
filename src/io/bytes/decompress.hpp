// gzip, bzip2, xz and zstd, known by their first bytes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "src/io/bytes/byte_stream.hpp"

namespace graphbsp {

/// If `stream` is compressed, replaces it by its contents and returns the method's name.
/// Binary records can begin with any bytes, so for them the start must also unpack.
std::string_view decompress(StreamPtr& stream, bool binary);

/// The path without an ending such as ".gz".
std::filesystem::path unpacked_name(std::filesystem::path path);
/// The file's ending in lower case, with its dot, disregarding one such as ".gz".
std::string ending_of(const std::string& path);

}  // namespace graphbsp
