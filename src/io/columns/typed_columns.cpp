#include "src/io/columns/typed_columns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace graphbsp {
namespace {

template <class T>
T item(const TypedColumn& column, std::size_t row) {
  T value;
  std::memcpy(&value, column.items + static_cast<std::ptrdiff_t>(row) * column.stride,
              sizeof value);
  return value;
}

/// Calls `visit` with a value of the type of a column of numbers.
template <class Visit>
auto with_type(const TypedColumn& column, Visit&& visit) {
  const std::uint32_t bytes = column.item_bytes;
  if (column.kind == 'f') return bytes == 4 ? visit(0.0F) : visit(0.0);
  const bool is_signed = column.kind == 'i';
  if (bytes == 1) return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
  if (bytes == 2) return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
  if (bytes == 4) return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
  return is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
}

std::string_view spelled(const TypedColumn& column, std::size_t row, std::string& spare) {
  return with_type(column, [&]<class T>(T) -> std::string_view {
    const T value = item<T>(column, row);
    if constexpr (std::is_floating_point_v<T>) {
      // From here on a float skips whole numbers, so two ids may have become one.
      constexpr T kExact = std::uint64_t{1} << std::numeric_limits<T>::digits;
      if (std::isnan(value)) return "";
      if (std::abs(value) >= kExact) return spare = fmt::format("{:E}", value);
      return spare = value == std::trunc(value) ? fmt::format("{:.0f}", value + 0.0)
                                                : fmt::to_string(value);
    } else {
      const fmt::format_int digits(
          static_cast<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(value));
      return spare.assign(digits.data(), digits.size());
    }
  });
}

/// Converts a whole run at once. Leaves -1 wherever a row needs a closer look.
template <class Wide>
void widen(const TypedColumn& column, std::size_t first, std::span<Wide> values) {
  if (column.kind == 't') return void(std::ranges::fill(values, -1));
  // A copy, which the compiler knows that `values` cannot overwrite.
  with_type(column, [column, first, values]<class T>(T) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if constexpr (std::is_floating_point_v<T> && std::is_integral_v<Wide>) {
        constexpr T kExact = std::uint64_t{1} << std::numeric_limits<T>::digits;
        const T value = item<T>(column, first + i);
        values[i] =
            value >= 0 && value < kExact && static_cast<T>(static_cast<Wide>(value)) == value
                ? static_cast<Wide>(value)
                : -1;
      } else {
        values[i] = static_cast<Wide>(+item<T>(column, first + i));
      }
    }
  });
  for (std::size_t i = 0; column.present != nullptr && i < values.size(); ++i) {
    if (!column.present[first + i]) values[i] = -1;
  }
}

class RowAdder {
 public:
  explicit RowAdder(Parsing& piece) : piece_(piece), layout_(piece.plan.table) { weights_.fill(1); }

  void add(std::span<const TypedColumn> columns, std::size_t rows) {
    const bool strings = layout_.names && are_strings(columns[0]) && are_strings(columns[1]);
    for (std::size_t first = 0; first < rows; first += kRun) {
      const std::size_t count = std::min(kRun, rows - first);
      if (columns.size() > 2) widen(columns[2], first, std::span(weights_).first(count));
      if (strings) {
        add_names(columns, first, count);
        continue;
      }
      widen(columns[0], first, std::span(ids_[0]).first(count));
      widen(columns[1], first, std::span(ids_[1]).first(count));
      if (are_plain(count)) {
        piece_.sink.add(ids_[0].data(), ids_[1].data(), std::span(weights_).first(count));
        piece_.lines += count;
      } else {
        add_one_by_one(columns, first, count);
      }
    }
    piece_.tally.edges += rows;
  }

 private:
  /// Rows that are converted together, in the first-level cache.
  static constexpr std::size_t kRun = 512;

  static bool is_usable(Weight weight) {
    return !std::signbit(weight) && weight <= std::numeric_limits<Weight>::max();
  }

  bool are_plain(std::size_t count) const {
    std::int64_t signs = 0;
    for (std::size_t i = 0; i < count; ++i) signs |= ids_[0][i] | ids_[1][i];
    return signs >= 0 && (!piece_.plan.weighted ||
                          std::ranges::all_of(std::span(weights_).first(count), is_usable));
  }

  static bool are_strings(const TypedColumn& column) {
    return column.kind == 't' && column.present == nullptr;
  }

  Weight weight_at(std::span<const TypedColumn> columns, std::size_t first, std::size_t i) {
    if (is_usable(weights_[i])) return weights_[i];
    return piece_.weight([&] {
      return parse_weight(text_of(columns[2], first + i, spare_[0]), layout_.decimal_mark);
    });
  }

  /// A sorted table repeats its source row after row, and then the name is checked once.
  void add_names(std::span<const TypedColumn> columns, std::size_t first, std::size_t count) {
    std::string_view previous;
    for (std::size_t i = 0; i < count; ++i, ++piece_.lines) {
      const Weight weight = weight_at(columns, first, i);
      const auto source = item<std::string_view>(columns[0], first + i);
      const std::string_view target =
          name_in({trimmed(item<std::string_view>(columns[1], first + i))}, 1, layout_, spare_[3]);
      // Equal values of a dictionary lie at one address.
      const bool repeated = i > 0 && source.size() == previous.size() &&
                            (source.data() == previous.data() || source == previous);
      if (repeated) {
        piece_.sink.add_next_target(target, weight);
      } else {
        piece_.sink.add(name_in({trimmed(source)}, 0, layout_, spare_[2]), target, weight);
      }
      previous = source;
    }
  }

  void add_one_by_one(std::span<const TypedColumn> columns, std::size_t first, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i, ++piece_.lines) {
      const Weight weight = weight_at(columns, first, i);
      if ((ids_[0][i] | ids_[1][i]) >= 0) {
        piece_.sink.add(VertexId{ids_[0][i]}, VertexId{ids_[1][i]}, weight);
      } else {
        add_as_text(columns, first + i, weight);
      }
    }
  }

  void add_as_text(std::span<const TypedColumn> columns, std::size_t row, Weight weight) {
    const std::string_view source = trimmed(text_of(columns[0], row, spare_[0]));
    const std::string_view target = trimmed(text_of(columns[1], row, spare_[1]));
    if (layout_.names) {
      piece_.sink.add(name_in({source}, 0, layout_, spare_[2]),
                      name_in({target}, 1, layout_, spare_[3]), weight);
    } else {
      piece_.sink.add(piece_.id(source), piece_.id(target), weight);
    }
  }

  Parsing& piece_;
  const TableLayout& layout_;
  std::array<std::array<std::int64_t, kRun>, 2> ids_{};
  std::array<Weight, kRun> weights_{};
  std::array<std::string, 4> spare_;
};

/// In quotes, so that no value can pass for a comment or a separator.
void append_cell(std::string_view value, bool last, std::string& text) {
  constexpr std::size_t kTellingBytes = 200;
  text += '"';
  for (const unsigned char c : trimmed(value).substr(0, kTellingBytes)) {
    text += c < ' ' || c == '"' ? '?' : static_cast<char>(c);
  }
  text += last ? "\"\n" : "\"\t";
}

/// The headings and the first rows as a table with tabs, which is what the rules apply to.
std::string sample_as_text(ColumnSource& source) {
  constexpr std::size_t kRows = 1000;
  const std::vector<std::string> headings = source.headings();
  std::vector<std::uint32_t> all(headings.empty() ? 2 : headings.size());
  std::iota(all.begin(), all.end(), 0);
  std::string text;
  for (const std::string& heading : headings)
    append_cell(heading, &heading == &headings.back(), text);
  std::size_t taken = 0;
  std::string spare;
  for (std::uint64_t block = 0; block < source.block_count() && taken < kRows; ++block) {
    source.read(block, all, [&](std::span<const TypedColumn> columns, std::size_t rows) {
      for (std::size_t row = 0; row < rows && taken < kRows; ++row, ++taken) {
        for (const TypedColumn& column : columns) {
          append_cell(text_of(column, row, spare), &column == &columns.back(), text);
        }
      }
      return taken < kRows;
    });
  }
  return text;
}

}  // namespace

std::string_view text_of(const TypedColumn& column, std::size_t row, std::string& spare) {
  if (column.present != nullptr && !column.present[row]) return "";
  if (column.kind == 't') return item<std::string_view>(column, row);
  return spelled(column, row, spare);
}

Inspection inspect_columns(ColumnSource& source, const std::string& name,
                           const GraphOptions& options, TableKind kind, const Inspection* first) {
  const bool headed = !source.headings().empty();
  const std::string text = sample_as_text(source);
  StreamPtr stream = stream_of(text, name);
  TableRequest request = table_request(options, kind, first);
  request.header = headed;
  request.typed = true;
  request.separator = '\t';
  Inspection result;
  inspect_edge_table(stream, request, result);
  FilePlan& plan = result.plan;
  plan.body = {};
  plan.blocks = source.block_count();
  if (plan.access != FileAccess::kNothing) plan.access = FileAccess::kBlocks;
  const std::size_t last =
      std::max({plan.table.keys[0], plan.table.keys[1], plan.weighted ? plan.table.weight : 0});
  const std::size_t width = headed ? source.headings().size() : 2;
  if (plan.access == FileAccess::kBlocks && last >= width) {
    throw bad_input("--columns: {} has only {}", name, counted(width, "column"));
  }
  return result;
}

void parse_block(ColumnSource& source, std::uint64_t block, Parsing& piece) {
  const TableLayout& layout = piece.plan.table;
  const std::array wanted{layout.keys[0], layout.keys[1], layout.weight};
  RowAdder adder(piece);
  source.read(block, std::span(wanted).first(piece.plan.weighted ? 3 : 2),
              [&](std::span<const TypedColumn> columns, std::size_t rows) {
                adder.add(columns, rows);
                return true;
              });
}

}  // namespace graphbsp
