#include "src/cli/view_summaries.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/format.hpp"
#include "src/cli/table.hpp"

namespace graphbsp {
namespace {

/// How many vertices have each value of a dataset of counts.
std::map<std::uint64_t, std::uint64_t> histogram(const StoredResult& result,
                                                 const std::string& dataset) {
  std::map<std::uint64_t, std::uint64_t> counts;
  scan(result, dataset, [&](std::uint64_t, double value) { ++counts[std::llround(value)]; });
  return counts;
}

std::uint64_t vertex_count(const StoredResult& result) {
  return result.describe("vertex").shape[0];
}
std::string rounded(double value) { return fmt::format("{:.6g}", value); }

}  // namespace

void scan(const StoredResult& result, const std::string& dataset,
          const std::function<void(std::uint64_t, double)>& visit) {
  constexpr std::uint64_t kScanBytes = 1 << 22;
  const hdf5::Dataset stored = result.describe(dataset);
  const std::uint64_t rows = kScanBytes / (stored.row_bytes() + 1) + 1;
  std::uint64_t index = 0;
  for (std::uint64_t first = 0; first < stored.shape[0]; first += rows) {
    for (const double value : result.read<double>(dataset, first, rows)) visit(index++, value);
  }
}

std::string view_degrees(const StoredResult& result) {
  const std::uint64_t vertices = vertex_count(result);
  PrintedTable table({"", "mean", "median", "99th percentile", "most", "vertices with 0"});
  for (const char* dataset : {"out_degree", "in_degree"}) {
    const auto counts = histogram(result, dataset);
    const auto percentile = [&](double percent) {
      std::uint64_t seen = 0;
      for (const auto& [degree, count] : counts) {
        seen += count;
        if (seen >= percent / 100 * vertices) return format_count(degree);
      }
      return std::string();
    };
    table.add({dataset, rounded(result.number("edges") / vertices), percentile(50), percentile(99),
               percentile(100), format_count(counts.contains(0) ? counts.at(0) : 0)});
  }
  return "\n" + table.text();
}

std::string view_cores(const StoredResult& result, std::uint64_t top) {
  const auto counts = histogram(result, "core");
  PrintedTable table({"core", "vertices", "with this or more"});
  std::uint64_t inside = 0;
  for (auto shell = counts.rbegin(); shell != counts.rend() && top-- > 0; ++shell) {
    table.add({std::to_string(shell->first), std::to_string(shell->second),
               std::to_string(inside += shell->second)});
  }
  return fmt::format("\n{}; the innermost:\n{}", counted(counts.size(), "core number"),
                     table.text());
}

std::string view_triangles(const StoredResult& result) {
  std::uint64_t corners = 0;
  double coefficients = 0;
  scan(result, "triangles", [&](std::uint64_t, double count) { corners += std::llround(count); });
  scan(result, "coefficient", [&](std::uint64_t, double value) { coefficients += value; });
  return fmt::format("\n{}; the mean coefficient is {}\n", counted(corners / 3, "triangle"),
                     rounded(coefficients / vertex_count(result)));
}

std::string view_matrix(const StoredResult& result, const std::string& dataset, std::uint64_t top) {
  /// Welford's running mean and sum of squared deviations.
  struct Moments {
    double mean = 0;
    double squares = 0;
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
  };
  const std::uint64_t width = result.describe(dataset).shape[1];
  std::vector<Moments> columns(std::min(width, top));
  scan(result, dataset, [&](std::uint64_t index, double value) {
    if (index % width >= columns.size()) return;
    Moments& column = columns[index % width];
    const std::uint64_t seen = index / width + 1;
    const double step = value - column.mean;
    column.mean += step / seen;
    column.squares += step * (value - column.mean);
    column.least = std::min(column.least, value);
    column.most = std::max(column.most, value);
  });
  PrintedTable table({"column", "mean", "deviation", "least", "most"});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [mean, squares, least, most] = columns[i];
    table.add({std::to_string(i), rounded(mean), rounded(std::sqrt(squares / vertex_count(result))),
               rounded(least), rounded(most)});
  }
  return fmt::format("\n{}{}:\n{}", counted(width, "column"), top < width ? "; the first" : "",
                     table.text());
}

std::string view_matrix_rows(const StoredResult& result, const std::string& dataset,
                             const std::vector<std::uint64_t>& rows) {
  PrintedTable::Row cells{"column"};
  std::vector<std::vector<double>> values;
  for (const std::uint64_t row : rows) {
    cells.push_back(result.label(result.read<std::int64_t>("vertex", row, 1).at(0)));
    values.push_back(result.read<double>(dataset, row, 1));
  }
  PrintedTable table(cells);
  for (std::size_t column = 0; column < values[0].size(); ++column) {
    cells.assign(1, std::to_string(column));
    for (const std::vector<double>& row : values) cells.push_back(rounded(row.at(column)));
    table.add(cells);
  }
  return "\n" + table.text();
}

}  // namespace graphbsp
