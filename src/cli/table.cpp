#include "src/cli/table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace graphbsp {

std::string printable(const std::string& text) {
  // In UTF-8, the controls U+0080 to U+009F begin with this byte. A terminal obeys those too.
  const auto starts_wide_control = [](unsigned char first, unsigned char second) {
    return first == 0xC2 && second >= 0x80 && second <= 0x9F;
  };
  const bool plain = std::ranges::none_of(text, [](unsigned char c) { return std::iscntrl(c); }) &&
                     std::ranges::adjacent_find(text, starts_wide_control) == text.end();
  return plain ? text : fmt::format("{:?}", text);
}

void PrintedTable::add(Row row) {
  widths_.resize(std::max(widths_.size(), row.size()));
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] = printable(row[i]);
    const std::size_t letters =
        std::ranges::count_if(row[i], [](char c) { return (c & 0xC0) != 0x80; });
    widths_[i] = std::max(widths_[i], letters);
  }
  rows_.push_back(std::move(row));
}

std::string PrintedTable::text() const {
  std::string text;
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += fmt::format("{}{:>{}}", i == 0 ? "" : "  ", row[i], widths_[i]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace graphbsp
