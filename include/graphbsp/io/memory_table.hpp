// A table in the caller's memory, which stands in for a file: of edges, vertices, seed sets, pairs
// or features. It is read in place.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace graphbsp {

/// A view of numbers, which must outlive the call that gets them.
struct MemoryColumn {
  template <class Number>
  static MemoryColumn of(std::string heading, std::span<const Number> numbers) {
    return {std::move(heading),
            std::floating_point<Number> ? 'f' : (std::signed_integral<Number> ? 'i' : 'u'),
            sizeof(Number),
            reinterpret_cast<const std::byte*>(numbers.data()),
            sizeof(Number),
            numbers.size()};
  }

  /// The value as a text file would have it; empty where it is missing. It may lie in `spare`.
  std::string_view text(std::size_t row, std::string& spare) const;
  /// Of a column of names: where the row's is among them.
  std::uint64_t place(std::size_t row) const;

  std::string heading;
  char kind = 'i';  // as in NumPy: i, u or f
  std::uint32_t item_bytes = 8;
  const std::byte* items = nullptr;
  std::ptrdiff_t stride = 8;  // in bytes, from one row to the next
  std::size_t rows = 0;
  /// For a column of names. The numbers are then int64 places among these, or -1 for none.
  std::optional<std::vector<std::string>> names{};
};

/// | Table    | Columns                                                                        |
/// |----------|--------------------------------------------------------------------------------|
/// | edges    | Chosen by their headings, as in a file. An unused one needs only its first rows |
/// | pairs    | Likewise                                                                       |
/// | vertices | One. For --vertices of a bipartite graph, one for each side, of any lengths    |
/// | sets     | The set, as names; the vertex; and perhaps a weight                            |
/// | a matrix | Its own, of floats or doubles                                                  |
struct MemoryTable {
  std::vector<MemoryColumn> columns;

  std::size_t rows() const;
  /// Of the contents.
  std::uint64_t digest() const;
};

/// The table that stands for `path` in the current session, or null.
const MemoryTable* find_table(const std::string& path);

}  // namespace graphbsp
