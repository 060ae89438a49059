// The one message for whatever a table leaves open: its first rows as they were split, and the
// options that settle it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/io/text/sample.hpp"

namespace graphbsp {

struct Answer {
  std::string options;  // ready to paste; empty where the file itself must change
  std::string when;     // "if line 1 is a header", or how to change the file
};

/// `rows` is not empty.
Error question(const std::string& file, std::span<const Row> rows, std::string_view problem,
               const std::vector<Answer>& answers);

}  // namespace graphbsp
