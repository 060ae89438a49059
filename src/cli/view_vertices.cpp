// Results with a row for each vertex.
#include <algorithm>
#include <cmath>
#include <queue>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/format.hpp"
#include "src/cli/table.hpp"
#include "src/cli/view_summaries.hpp"
#include "src/cli/views.hpp"

namespace graphbsp {
namespace {

class VertexRows {
 public:
  explicit VertexRows(const StoredResult& result)
      : result_(result),
        ids_(result, "vertex"),
        columns_(result.list<std::string>("value_datasets")) {
    const std::vector<std::string> of_ids = result.list<std::string>("id_datasets");
    // A row of several values is too long for a table's cell.
    std::erase_if(columns_,
                  [&](const auto& name) { return result.describe(name).shape.size() > 1; });
    for (const std::string& name : columns_) {
      series_.push_back({{result, name},
                         {result, name},
                         result.describe(name).type,
                         std::ranges::contains(of_ids, name)});
    }
  }

  std::uint64_t size() const { return ids_.size(); }
  const std::vector<std::string>& columns() const { return columns_; }
  bool holds_ids(std::size_t column) const { return series_[column].of_ids; }

  std::optional<std::uint64_t> row_of(std::int64_t id) const { return ids_.find(id, 0, size()); }
  std::vector<std::uint64_t> rows_of(const std::string& typed) const {
    std::vector<std::uint64_t> rows;
    for (const std::int64_t id : result_.ids_of(typed)) {
      if (const auto row = row_of(id)) rows.push_back(*row);
    }
    if (rows.empty()) throw bad_input("{} has no vertex {}", result_.name(), typed);
    return rows;
  }

  std::string table(const std::vector<std::uint64_t>& rows) const {
    PrintedTable::Row cells{"vertex"};
    cells.append_range(columns_);
    PrintedTable table(cells);
    for (const std::uint64_t row : rows) {
      cells.assign(1, result_.label(ids_[row]));
      for (const Values& values : series_) cells.push_back(cell(values, row));
      table.add(cells);
    }
    return table.text();
  }

 private:
  struct Values {
    Series<std::int64_t> integers;
    Series<double> reals;
    hdf5::Type type;
    bool of_ids;
  };

  std::string cell(const Values& values, std::uint64_t row) const {
    if (values.of_ids) return result_.label(values.integers[row]);
    if (values.type == hdf5::Type::kInt64) return std::to_string(values.integers[row]);
    return fmt::format("{:.{}g}", values.reals[row], values.type == hdf5::Type::kFloat32 ? 6 : 12);
  }

  const StoredResult& result_;
  Series<std::int64_t> ids_;
  std::vector<std::string> columns_;
  std::vector<Values> series_;
};

/// Keeps the items of the least keys; of equal keys, the least items.
class Best {
 public:
  explicit Best(std::uint64_t count) : count_(count) {}
  void offer(double key, std::uint64_t item) {
    if (kept_.size() == count_ && std::pair(key, item) >= kept_.top()) return;
    kept_.emplace(key, item);
    if (kept_.size() > count_) kept_.pop();
  }
  std::vector<std::uint64_t> take() {
    std::vector<std::uint64_t> items(kept_.size());
    for (; !kept_.empty(); kept_.pop()) items[kept_.size() - 1] = kept_.top().second;
    return items;
  }

 private:
  std::uint64_t count_;
  std::priority_queue<std::pair<double, std::uint64_t>> kept_;
};

bool is_reached(double distance) { return distance >= 0 && std::isfinite(distance); }

std::string largest_groups(const StoredResult& result, const std::string& column,
                           std::uint64_t top) {
  std::vector<std::int64_t> ids = result.read<std::int64_t>(column);
  std::ranges::sort(ids);
  const auto size_from = [&](std::uint64_t first) {
    return std::upper_bound(ids.begin() + first, ids.end(), ids[first]) - (ids.begin() + first);
  };
  Best best(top);
  std::uint64_t groups = 0;
  for (std::uint64_t first = 0; first < ids.size(); first += size_from(first), ++groups) {
    best.offer(-size_from(first), first);
  }
  PrintedTable table({column, "vertices"});
  for (const std::uint64_t first : best.take()) {
    table.add({result.label(ids[first]), std::to_string(size_from(first))});
  }
  const std::string modularity =
      result.facts().contains("modularity")
          ? fmt::format(", of modularity {:.4f}", result.number("modularity"))
          : "";
  return fmt::format("\n{} distinct{}; the largest:\n{}", format_count(groups), modularity,
                     table.text());
}

struct TopRows {
  std::vector<std::uint64_t> rows;
  std::uint64_t counted;
};

/// The rows of the highest values, or of the nearest distances.
TopRows rank_rows(const StoredResult& result, const std::string& column, std::uint64_t top) {
  const bool distances = column == "distance";
  Best best(top);
  std::uint64_t counted = 0;
  scan(result, column, [&](std::uint64_t row, double value) {
    if (distances ? !is_reached(value) : std::isnan(value)) return;
    best.offer(distances ? value : -value, row);
    ++counted;
  });
  return {best.take(), counted};
}

}  // namespace

std::string view_vertices(const StoredResult& result, const RowChoice& selection) {
  const VertexRows vertices(result);
  std::vector<std::uint64_t> rows;
  for (const std::string& typed : selection.sources) {
    for (const std::uint64_t row : vertices.rows_of(typed)) rows.push_back(row);
  }
  const std::vector<std::string> datasets = result.list<std::string>("value_datasets");
  if (vertices.columns().empty() && !datasets.empty()) {
    return rows.empty() ? view_matrix(result, datasets[0], selection.top)
                        : view_matrix_rows(result, datasets[0], rows);
  }
  if (!rows.empty() || vertices.columns().empty()) return fmt::format("\n{}", vertices.table(rows));
  const std::string& column = vertices.columns()[0];
  if (vertices.holds_ids(0)) return largest_groups(result, column, selection.top);

  if (column == "core") return view_cores(result, selection.top);

  const auto [best, counted] = rank_rows(result, column, selection.top);
  if (column == "distance") {
    return fmt::format("\n{} reached; the nearest:\n{}", format_count(counted),
                       vertices.table(best));
  }
  if (column == "out_degree") {
    return fmt::format("{}\nthe most out-edges:\n{}\nthe most in-edges:\n{}", view_degrees(result),
                       vertices.table(best),
                       vertices.table(rank_rows(result, "in_degree", selection.top).rows));
  }
  return fmt::format("{}\nthe highest:\n{}", result.has("triangles") ? view_triangles(result) : "",
                     vertices.table(best));
}

std::string view_path(const StoredResult& result, const std::string& target) {
  if (!result.has("parent") || !result.has("distance")) {
    throw bad_input("--path-to needs the parents that sssp and bfs store, and {} has none",
                    result.name());
  }
  const VertexRows vertices(result);
  const Series<std::int64_t> parents(result, "parent");
  const Series<double> distances(result, "distance");
  std::string text;
  for (const std::uint64_t end : vertices.rows_of(target)) {
    if (!is_reached(distances[end])) {
      text += fmt::format("\n{} is not reached\n", printable(target));
      continue;
    }
    std::vector<std::uint64_t> path{end};
    for (auto row = vertices.row_of(parents[end]); row && *row != path.back();
         row = vertices.row_of(parents[*row])) {
      if (path.size() == vertices.size()) throw bad_input("{} is damaged", result.name());
      path.push_back(*row);
    }
    std::ranges::reverse(path);
    text +=
        fmt::format("\na path of {}:\n{}", counted(path.size() - 1, "edge"), vertices.table(path));
  }
  return text;
}

}  // namespace graphbsp
