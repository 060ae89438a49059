// Files in formats that graphbsp does not read. The error names the format and says how to convert
// it.
#pragma once

#include "src/io/bytes/byte_stream.hpp"

namespace graphbsp {

bool is_parquet(std::string_view head);

/// Refuses archives and arrays, which would pass for binary records.
void refuse_containers(ByteStream& stream);
/// Also refuses binary data, and text that is no table, such as XML or JSON.
void require_text(ByteStream& stream);

}  // namespace graphbsp
