// Per-vertex results. Round by round, each rank receives a range of ids, sorts it and writes it.
#include <bit>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/sort.hpp"
#include "src/io/result/id_order.hpp"
#include "src/io/result/labels.hpp"
#include "src/io/result/result_sink.hpp"
#include "src/io/result/result_size.hpp"

namespace graphbsp {
namespace {

using Kind = Column::Kind;
using Words = Buffer<std::uint64_t>;

hdf5::Type stored_type(Kind kind) {
  if (kind == Kind::kFloat32) return hdf5::Type::kFloat32;
  return kind == Kind::kFloat64 ? hdf5::Type::kFloat64 : hdf5::Type::kInt64;
}

void numbers_to_ids(const Graph& graph, Words& values) {
  const auto number = [](std::uint64_t bits) { return static_cast<VertexNumber>(bits); };
  values = ask_owners<std::uint64_t>(
      graph.comm(), values,
      [&](std::uint64_t bits) {
        const bool none = number(bits) == kNoNumber;
        return none ? graph.comm().rank() : graph.placement().owner(number(bits));
      },
      [&](std::uint64_t bits) -> std::uint64_t {
        return raw(number(bits) == kNoNumber ? kNoId : graph.id(graph.local(number(bits))));
      });
}

/// The column's values for this rank's bucket, in the order of their arrival.
Words collect(const Graph& graph, const Column& column, std::span<const Buffer<Vertex>> by_rank) {
  std::size_t total = 0;
  for (const Buffer<Vertex>& vertices : by_rank) total += vertices.size();
  Words values(total);
  std::vector<Parcel> parcels;
  std::uint64_t* part = values.data();
  for (const Buffer<Vertex>& vertices : by_rank) {
    constexpr std::size_t kGrain = 16384;
    parallel_ranges(vertices.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      column.fetch(vertices.span().subspan(begin, end - begin), part + begin);
    });
    parcels.push_back(
        {static_cast<int>(parcels.size()), std::as_bytes(std::span(part, vertices.size()))});
    part += vertices.size();
  }
  Inbox<std::uint64_t> inbox;
  exchange_into(graph.comm(), parcels, inbox);
  if (column.kind == Kind::kNumber) numbers_to_ids(graph, inbox.records);
  return std::move(inbox.records);
}

/// The rows of a column of floats for this rank's bucket, put in `order`.
Buffer<float> collect_rows(const Graph& graph, const Column& column,
                           std::span<const Buffer<Vertex>> by_rank,
                           std::span<const std::uint32_t> order) {
  std::vector<Buffer<float>> leaving;
  std::vector<Parcel> parcels;
  for (const Buffer<Vertex>& vertices : by_rank) {
    const std::span<float> rows = leaving.emplace_back(vertices.size() * column.width).span();
    column.fetch_rows(vertices, rows.data());
    parcels.push_back({static_cast<int>(parcels.size()), std::as_bytes(rows)});
  }
  Inbox<float> inbox;
  exchange_into(graph.comm(), parcels, inbox);
  leaving.clear();
  Buffer<float> sorted;
  sorted.reserve(inbox.records.size());
  for (const std::uint32_t row : order) {
    sorted.append(inbox.records.span().subspan(row * column.width, column.width));
  }
  return sorted;
}

/// The positions of the distinct `ids` in rising order of id.
Buffer<std::uint32_t> sorted_order(const Words& ids) {
  Buffer<std::uint32_t> order(ids.size());
  if (ids.empty()) return order;
  const auto [least, most] = std::ranges::minmax(ids);
  if ((most - least) / 4 < ids.size()) {  // dense, as most ids are: each has its own place
    order.assign(most - least + 1, UINT32_MAX);
    for (std::uint32_t i = 0; i < ids.size(); ++i) order[ids[i] - least] = i;
    order.truncate(std::remove(order.begin(), order.end(), UINT32_MAX));
    return order;
  }
  Buffer<WideKey> keys(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) keys[i] = {i, ids[i]};
  sort_keys(keys.span());
  for (std::size_t i = 0; i < ids.size(); ++i) order[i] = keys[i].low;
  return order;
}

template <class T>
Buffer<T> permuted(const Words& values, std::span<const std::uint32_t> order) {
  Buffer<T> result(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) result[i] = static_cast<T>(values[order[i]]);
  return result;
}

std::size_t row_floats(std::span<const Column> columns) {
  std::size_t floats = 0;
  for (const Column& column : columns) floats += column.width;
  return floats;
}

void print_bucket(ResultSink& result, std::span<const Column> columns,
                  std::span<const Buffer<VertexId>> values, std::span<const Buffer<float>> rows) {
  const auto print_slice = [&](std::size_t first, std::size_t count) {
    std::vector<std::optional<Labels>> labels(columns.size());
    for (std::size_t c = 0; c < columns.size(); ++c) {
      if (!columns[c].holds_ids()) continue;
      labels[c].emplace(result.graph(), values[c].span().subspan(first, count));
    }
    result.text().add(count, [&](std::size_t i, Lines& lines) {
      for (std::size_t c = 0; c < columns.size(); ++c) {
        if (const std::size_t width = columns[c].width; width > 0) {
          for (const float x : rows[c].span().subspan((first + i) * width, width)) lines.number(x);
          continue;
        }
        const std::int64_t bits = raw(values[c][first + i]);
        if (labels[c]) {
          labels[c]->print(i, lines);
        } else if (columns[c].kind == Kind::kFloat64) {
          lines.number(std::bit_cast<double>(bits));
        } else if (columns[c].kind == Kind::kFloat32) {
          lines.number(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        } else {
          lines.number(bits);
        }
      }
      labels[0]->print_side(i, lines);
      lines.end_line();
    });
  };
  for_each_text_slice(result.graph(), values[0].size(), columns.size() + row_floats(columns),
                      print_slice);
  result.text().flush();
}

/// The memory for a round, and how many vertices each rank then takes.
struct RoundSize {
  RoundSize(Communicator& comm, std::span<const Column> columns) {
    constexpr std::uint64_t kMostRoundFloats = 1 << 20;
    const std::size_t floats = row_floats(columns);
    const std::uint64_t bytes_per_vertex = round_bytes_per_vertex(8 * (columns.size() + floats));
    const std::uint64_t most = std::min(kMostRoundVertices, kMostRoundFloats / (floats + 1) + 1);
    room = memory::Grant(most * bytes_per_vertex);
    vertices = comm.min(
        std::clamp<std::uint64_t>(std::max(room.bytes(), kMiB) / bytes_per_vertex, 1, most));
  }

  memory::Grant room;
  std::uint64_t vertices;
};

}  // namespace

void write_vertex_table(ResultSink& result, std::span<const Column> job_columns) {
  const Graph& graph = result.graph();
  Communicator& comm = graph.comm();
  const bool as_text = result.format() != ResultFormat::kHdf5;
  std::vector<Column> columns{{"vertex", [&](Vertex vertex) { return graph.id(vertex); }}};
  std::ranges::copy_if(job_columns, std::back_inserter(columns),
                       [&](const Column& column) { return column.in_text || !as_text; });
  std::vector<hdf5::Dataset> datasets;
  datasets.reserve(columns.size());
  for (const Column& column : columns) {
    datasets.push_back({column.name, stored_type(column.kind), {graph.facts().vertices}});
    if (column.width > 0) datasets.back().shape.push_back(column.width);
  }
  result.declare(datasets);
  result.lay_out();

  std::uint64_t rows_written = 0;
  std::vector<Buffer<Vertex>> by_rank;
  const RoundSize size(comm, columns);
  for (IdOrder rounds(graph, size.vertices); !rounds.done();) {
    rounds.next_round(by_rank);
    Buffer<std::uint32_t> order;
    std::uint64_t first_row = 0;
    std::vector<Buffer<VertexId>> sorted(columns.size());  // the bits of any 8-byte value
    std::vector<Buffer<float>> rows(columns.size());
    for (std::size_t c = 0; c < columns.size(); ++c) {
      if (columns[c].width > 0) {
        rows[c] = collect_rows(graph, columns[c], by_rank, order);
        if (!as_text) result.write_rows(c, first_row, std::as_bytes(rows[c].span()));
        continue;
      }
      const Words values = collect(graph, columns[c], by_rank);
      if (c == 0) {
        order = sorted_order(values);
        first_row = comm.allot(order.size(), rows_written);
        if (!as_text) result.flush();
      }
      if (as_text) {
        sorted[c] = permuted<VertexId>(values, order);
      } else if (columns[c].kind == Kind::kFloat32) {
        result.write_rows(c, first_row,
                          std::as_bytes(permuted<std::uint32_t>(values, order).span()));
      } else {
        result.write_rows(c, first_row, std::as_bytes(permuted<VertexId>(values, order).span()));
      }
    }
    if (as_text) print_bucket(result, columns, sorted, rows);
  }
}

}  // namespace graphbsp
