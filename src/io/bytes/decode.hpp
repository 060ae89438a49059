// From the bytes of a text to UTF-8.
#pragma once

#include <cstddef>
#include <string>

#include "src/io/bytes/byte_stream.hpp"

namespace graphbsp {

struct Decoding {
  std::string encoding;        // empty where the bytes are UTF-8 already
  std::size_t mark_bytes = 0;  // of the byte-order mark, which is passed over
};

/// Makes `stream` deliver UTF-8. A byte-order mark settles the encoding; without one it is
/// `encoding`, and by default UTF-8.
Decoding decode(StreamPtr& stream, const std::string& encoding);

}  // namespace graphbsp
