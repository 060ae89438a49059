// Text in aligned columns.
#pragma once

#include <string>
#include <vector>

namespace graphbsp {

/// With control characters escaped, so that a name can neither break a table nor drive a terminal.
std::string printable(const std::string& text);

class PrintedTable {
 public:
  using Row = std::vector<std::string>;

  explicit PrintedTable(Row headings) { add(std::move(headings)); }
  void add(Row row);
  std::string text() const;

 private:
  std::vector<Row> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace graphbsp
