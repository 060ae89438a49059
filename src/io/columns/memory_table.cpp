#include "graphbsp/io/memory_table.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "graphbsp/core/session.hpp"
#include "src/core/checksum.hpp"
#include "src/io/columns/column_files.hpp"

namespace graphbsp {
namespace {

TypedColumn numbers_from(const MemoryColumn& column, std::size_t row) {
  return {column.kind, column.item_bytes,
          column.items + static_cast<std::ptrdiff_t>(row) * column.stride, column.stride};
}

class TableInMemory : public ColumnSource {
 public:
  explicit TableInMemory(const MemoryTable& table) : table_(table) {}

  std::vector<std::string> headings() const override {
    std::vector<std::string> all(table_.columns.size());
    std::ranges::transform(table_.columns, all.begin(), &MemoryColumn::heading);
    return all;
  }
  std::uint64_t block_count() const override {
    return (table_.rows() + kRowsInBlock - 1) / kRowsInBlock;
  }

  void read(std::uint64_t block, std::span<const std::uint32_t> wanted,
            const TakeRows& take) override {
    const std::size_t end = std::min(table_.rows(), (block + 1) * kRowsInBlock);
    std::vector<TypedColumn> columns(wanted.size());
    texts_.resize(wanted.size());
    for (std::size_t first = block * kRowsInBlock; first < end; first += kRowsAtOnce) {
      const std::size_t count = std::min(kRowsAtOnce, end - first);
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        columns[i] = view(table_.columns[wanted[i]], first, count, texts_[i]);
      }
      if (!take(columns, count)) return;
    }
  }

 private:
  static constexpr std::size_t kRowsInBlock = 1 << 17;
  static constexpr std::size_t kRowsAtOnce = 1 << 12;

  static TypedColumn view(const MemoryColumn& column, std::size_t first, std::size_t count,
                          std::vector<std::string_view>& texts) {
    if (!column.names) {
      if (first + count > column.rows) throw bad_input("the column {} is short", column.heading);
      return numbers_from(column, first);
    }
    texts.resize(count);
    std::string unused;
    for (std::size_t i = 0; i < count; ++i) texts[i] = column.text(first + i, unused);
    return {'t', sizeof(std::string_view), reinterpret_cast<const std::byte*>(texts.data()),
            sizeof(std::string_view)};
  }

  const MemoryTable& table_;
  std::vector<std::vector<std::string_view>> texts_;
};

}  // namespace

std::string_view MemoryColumn::text(std::size_t row, std::string& spare) const {
  if (row >= rows) return "";
  if (!names) return text_of(numbers_from(*this, row), 0, spare);
  return place(row) < names->size() ? std::string_view((*names)[place(row)]) : "";
}

std::uint64_t MemoryColumn::place(std::size_t row) const {
  std::uint64_t value = 0;
  std::memcpy(&value, numbers_from(*this, row).items, sizeof(value));
  return value;
}

std::size_t MemoryTable::rows() const {
  std::size_t most = 0;
  for (const MemoryColumn& column : columns) most = std::max(most, column.rows);
  return most;
}

std::uint64_t MemoryTable::digest() const {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  std::uint64_t digest = columns.size();
  const auto add = [&](std::uint64_t bits) { digest = std::rotl((digest ^ bits) * kOdd, 29); };
  const auto add_text = [&](std::string_view text) {
    add(checksum_at(0, std::as_bytes(std::span(text))));
  };
  for (const MemoryColumn& column : columns) {
    add_text(column.heading);
    add(column.rows);
    for (std::size_t row = 0; row < column.rows; ++row) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, numbers_from(column, row).items, column.item_bytes);
      add(bits);
    }
    if (column.names) std::ranges::for_each(*column.names, add_text);
  }
  return digest;
}

const MemoryTable* find_table(const std::string& path) {
  const auto& tables = Session::current().settings().tables;
  const auto found = tables.find(path);
  return found == tables.end() ? nullptr : found->second.get();
}

std::unique_ptr<ColumnSource> open_table(const MemoryTable& table) {
  return std::make_unique<TableInMemory>(table);
}

}  // namespace graphbsp
