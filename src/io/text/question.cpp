#include "src/io/text/question.hpp"

#include <algorithm>

#include "src/io/text/values.hpp"

namespace graphbsp {

Error question(const std::string& file, std::span<const Row> rows, std::string_view problem,
               const std::vector<Answer>& answers) {
  constexpr std::size_t kShownRows = 4;
  constexpr std::size_t kShownColumns = 10;
  std::string text = fmt::format("{}. The first rows are split like this:", problem);
  for (const Row& row : rows.first(std::min(rows.size(), kShownRows))) {
    text += "\n   ";
    for (std::size_t column = 0; column < std::min(row.cells.size(), kShownColumns); ++column) {
      text += fmt::format("{} {}", column > 0 ? " |" : "", shown(row[column]));
    }
    if (row.cells.size() > kShownColumns) text += " | ...";
  }
  for (const auto& [options, when] : answers) {
    text += options.empty() ? "\n  " + when : fmt::format("\n  Give {}  {}", options, when);
  }
  return error_at(file, rows[0].line->number(), text);
}

}  // namespace graphbsp
