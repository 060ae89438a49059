// Edges from columns of numbers or strings in memory, wherever those came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "src/io/formats/inspect.hpp"
#include "src/io/formats/parse.hpp"

namespace graphbsp {

/// A view of some rows of one column.
struct TypedColumn {
  /// As NumPy has them: i, u or f. For t, each item is a std::string_view of UTF-8.
  char kind = 'i';
  std::uint32_t item_bytes = 8;
  const std::byte* items = nullptr;
  std::ptrdiff_t stride = 8;      // in bytes, from one row to the next
  const bool* present = nullptr;  // by row; null where no value is missing
};

/// The value as a text file would have it; empty where it is missing. It may lie in `spare`.
std::string_view text_of(const TypedColumn& column, std::size_t row, std::string& spare);

/// A table of typed columns, in blocks of rows that any rank can read.
class ColumnSource {
 public:
  /// Gets the columns that were asked for and their number of rows. Returns whether to go on.
  using TakeRows = std::function<bool(std::span<const TypedColumn>, std::size_t)>;

  virtual ~ColumnSource() = default;
  /// Empty for an array of two columns.
  virtual std::vector<std::string> headings() const = 0;
  virtual std::uint64_t block_count() const = 0;
  /// Hands over a block's rows in order, some thousands at a time. For one thread at a time.
  virtual void read(std::uint64_t block, std::span<const std::uint32_t> columns,
                    const TakeRows& take) = 0;
};

/// Chooses the columns and the kind of ids by the rules for any table. `first` is as for `inspect`.
Inspection inspect_columns(ColumnSource& source, const std::string& name,
                           const GraphOptions& options, TableKind kind, const Inspection* first);

/// Adds the edges of one block to the piece, whose `lines` counts the rows. Throws BadLine.
void parse_block(ColumnSource& source, std::uint64_t block, Parsing& piece);

}  // namespace graphbsp
