// Rankings and walks.
#include <algorithm>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/format.hpp"
#include "src/cli/table.hpp"
#include "src/cli/views.hpp"
#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

constexpr std::uint64_t kUnaskedRows = 3;
constexpr std::uint64_t kScanEntries = 1 << 20;

/// Up to `most` rows of `dataset` that begin with one of `ids`.
std::vector<std::uint64_t> rows_from(const StoredResult& result, const std::string& dataset,
                                     const std::vector<std::int64_t>& ids, std::uint64_t most) {
  const hdf5::Dataset found = result.describe(dataset);
  const std::uint64_t width = found.shape.size() > 1 ? found.shape[1] : 1;
  const std::uint64_t step = kScanEntries / width + 1;
  std::vector<std::uint64_t> rows;
  for (std::uint64_t first = 0; first < found.shape[0] && rows.size() < most; first += step) {
    const std::vector<std::int64_t> block = result.read<std::int64_t>(dataset, first, step);
    for (std::size_t i = 0; i < block.size() && rows.size() < most; i += width) {
      if (std::ranges::contains(ids, block[i])) rows.push_back(first + i / width);
    }
  }
  return rows;
}

/// The rows of the selected sources, up to `most` of each; without any, the first `unasked`.
std::vector<std::uint64_t> select_rows(const StoredResult& result, const std::string& dataset,
                                       const RowChoice& selection, std::uint64_t most,
                                       std::uint64_t unasked) {
  std::vector<std::uint64_t> rows;
  if (selection.sources.empty()) {
    const std::uint64_t count = std::min(unasked, result.describe(dataset).shape[0]);
    for (std::uint64_t row = 0; row < count; ++row) rows.push_back(row);
  }
  for (const std::string& typed : selection.sources) {
    std::vector<std::int64_t> ids = result.ids_of(typed);
    if (result.has("set_names")) {
      const std::vector<std::string> sets = result.read<std::string>("set_names");
      ids = {std::ranges::find(sets, stored_name(typed)) - sets.begin()};
    }
    const std::vector<std::uint64_t> found = rows_from(result, dataset, ids, most);
    if (found.empty()) throw bad_input("{} is not among the sources of {}", typed, result.name());
    rows.append_range(found);
  }
  return rows;
}

std::string rest_note(std::uint64_t shown, std::uint64_t all, const char* what) {
  if (shown >= all) return {};
  return fmt::format("\n{} of {} {}; --source picks others\n", shown, format_count(all), what);
}

}  // namespace

std::string view_rankings(const StoredResult& result, const RowChoice& selection) {
  const std::vector<std::uint64_t> rows = select_rows(result, "source", selection, 1, kUnaskedRows);
  std::string text;
  for (const std::uint64_t row : rows) {
    const std::int64_t source = result.read<std::int64_t>("source", row, 1).at(0);
    const std::vector<std::int64_t> vertices = result.read<std::int64_t>("vertex", row, 1);
    const std::vector<float> scores = result.read<float>("score", row, 1);
    PrintedTable table({"rank", "vertex", "score"});
    for (std::size_t i = 0; i < std::min(vertices.size(), selection.top) && vertices[i] >= 0; ++i) {
      table.add(
          {std::to_string(i + 1), result.label(vertices[i]), fmt::format("{:#.6g}", scores.at(i))});
    }
    const std::string heading =
        result.has("set_names") ? "set " + result.read<std::string>("set_names", source, 1).at(0)
                                : "source " + result.label(source);
    text += fmt::format("\n{}\n{}", printable(heading), table.text());
  }
  if (!selection.sources.empty()) return text;
  return text + rest_note(rows.size(), result.describe("source").shape[0], "rows");
}

std::string view_walks(const StoredResult& result, const RowChoice& selection) {
  const std::vector<std::uint64_t> rows =
      select_rows(result, "walk", selection, selection.top, selection.top);
  std::string text = "\n";
  for (const std::uint64_t row : rows) {
    for (const std::int64_t id : result.read<std::int64_t>("walk", row, 1)) {
      if (id >= 0) text += printable(result.label(id)) + ' ';
    }
    text.back() = '\n';
  }
  if (!selection.sources.empty()) return text;
  return text + rest_note(rows.size(), result.describe("walk").shape[0], "walks");
}

}  // namespace graphbsp
