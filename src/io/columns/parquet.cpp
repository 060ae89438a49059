// Parquet, through Arrow's readers of single columns. Those give plain values whatever type the
// writer had in memory, and hold only a page of each column at a time.
#include "src/io/columns/column_files.hpp"

#ifdef GRAPHBSP_HAS_PARQUET

#include <arrow/util/decimal.h>
#include <parquet/api/reader.h>

#include <algorithm>

namespace graphbsp {
namespace {

constexpr std::size_t kBatchRows = 4096;

/// Delivers one column of a row group, a batch at a time. A batch ends with its page, so that its
/// strings can stay where they were unpacked.
class ColumnCursor {
 public:
  ColumnCursor(parquet::RowGroupReader& group, const parquet::ColumnDescriptor& column, int index)
      : column_(column), type_(*column.logical_type()) {
    const bool plain = type_.is_none() || type_.is_int() || type_.is_string() || type_.is_enum() ||
                       type_.is_decimal();
    if (plain && column.max_repetition_level() == 0) reader_ = group.Column(index);
  }

  /// How many rows can be taken now; at least one.
  std::size_t available() {
    if (rows_ == 0) batch_ = read_batch();
    return rows_;
  }

  TypedColumn take(std::size_t rows) {
    const TypedColumn taken = batch_;
    batch_.items += static_cast<std::ptrdiff_t>(rows) * batch_.stride;
    if (batch_.present != nullptr) batch_.present += rows;
    rows_ -= rows;
    return taken;
  }

 private:
  TypedColumn read_batch() {
    const bool is_unsigned =
        type_.is_int() && !static_cast<const parquet::IntLogicalType&>(type_).is_signed();
    switch (reader_ ? column_.physical_type() : parquet::Type::UNDEFINED) {
      case parquet::Type::INT32:
        return numbers<parquet::Int32Type>(is_unsigned ? 'u' : 'i');
      case parquet::Type::INT64:
        return numbers<parquet::Int64Type>(is_unsigned ? 'u' : 'i');
      case parquet::Type::FLOAT:
        return numbers<parquet::FloatType>('f');
      case parquet::Type::DOUBLE:
        return numbers<parquet::DoubleType>('f');
      case parquet::Type::BYTE_ARRAY:
        return type_.is_decimal() ? decimals<parquet::ByteArrayType>() : strings();
      case parquet::Type::FIXED_LEN_BYTE_ARRAY:
        if (type_.is_decimal()) return decimals<parquet::FLBAType>();
        [[fallthrough]];
      default:
        return unusable();
    }
  }

  /// Sets `rows_`, and returns their values, which leave out the missing ones.
  template <class Type>
  std::span<typename Type::c_type> read_values() {
    using Value = typename Type::c_type;
    values_.resize(kBatchRows * sizeof(Value));
    auto* const values = reinterpret_cast<Value*>(values_.data());
    std::int64_t count = 0;
    rows_ = static_cast<parquet::TypedColumnReader<Type>&>(*reader_).ReadBatch(
        kBatchRows, levels_.data(), nullptr, values, &count);
    if (rows_ == 0) throw parquet::ParquetException("a column ends before its row group does");
    return {values, static_cast<std::size_t>(count)};
  }

  /// Moves the `count` values that are present to their own rows.
  template <class T>
  TypedColumn spread(char kind, T* values, std::size_t count) {
    const bool all_present = count == rows_;
    for (std::size_t row = rows_; !all_present && row-- > 0;) {
      present_[row] = levels_[row] == column_.max_definition_level();
      values[row] = present_[row] ? values[--count] : T{};
    }
    return {kind, sizeof(T), reinterpret_cast<const std::byte*>(values), sizeof(T),
            all_present ? nullptr : present_.data()};
  }

  template <class Type>
  TypedColumn numbers(char kind) {
    if constexpr (std::is_integral_v<typename Type::c_type>) {
      if (type_.is_decimal() && column_.type_scale() != 0) return decimals<Type>();
    }
    const auto values = read_values<Type>();
    return spread(kind, values.data(), values.size());
  }

  TypedColumn strings() {
    const std::span<const parquet::ByteArray> values = read_values<parquet::ByteArrayType>();
    std::ranges::transform(values, views_.begin(), [](const parquet::ByteArray& value) {
      return std::string_view(reinterpret_cast<const char*>(value.ptr), value.len);
    });
    return spread('t', views_.data(), values.size());
  }

  template <class Type>
  TypedColumn decimals() {
    const auto values = read_values<Type>();
    digits_.resize(kBatchRows);
    for (std::size_t i = 0; i < values.size(); ++i) views_[i] = digits_[i] = spelled(values[i]);
    return spread('t', views_.data(), values.size());
  }

  std::string spelled(const arrow::Decimal256& value) const {
    std::string digits = value.ToString(column_.type_scale());
    // Without its last zeros, 1.500 cannot be taken for fifteen hundred.
    if (digits.contains('.') && !digits.contains('E')) {
      digits.erase(digits.find_last_not_of('0') + 1);
      if (digits.ends_with('.')) digits.pop_back();
    }
    return digits;
  }
  std::string spelled(const parquet::FLBA& value) const {
    return spelled(parquet::ByteArray(column_.type_length(), value.ptr));
  }
  std::string spelled(const parquet::ByteArray& value) const {
    PARQUET_ASSIGN_OR_THROW(const arrow::Decimal256 number,
                            arrow::Decimal256::FromBigEndian(value.ptr, value.len));
    return spelled(number);
  }

  /// Times, lists and the like are neither vertices nor weights, and count as missing.
  TypedColumn unusable() {
    rows_ = kBatchRows;
    std::ranges::fill(present_, false);
    return {'u', 1, reinterpret_cast<const std::byte*>(present_.data()), 1, present_.data()};
  }

  const parquet::ColumnDescriptor& column_;
  const parquet::LogicalType& type_;
  std::shared_ptr<parquet::ColumnReader> reader_;
  TypedColumn batch_;     // the rows that are not taken yet
  std::size_t rows_ = 0;  // their number
  Buffer<std::byte> values_;
  Buffer<std::int16_t> levels_{kBatchRows};
  Buffer<bool> present_{kBatchRows};
  std::vector<std::string> digits_;
  Buffer<std::string_view> views_{kBatchRows};
};

class ParquetTable : public ColumnSource {
 public:
  explicit ParquetTable(std::string path) : path_(std::move(path)) {
    // Otherwise a column of a row group is read whole, outside the budget.
    parquet::ReaderProperties properties;
    properties.enable_buffered_stream();
    properties.set_buffer_size(256 * kKiB);
    properties.set_page_checksum_verification(true);
    guarded([&] { file_ = parquet::ParquetFileReader::OpenFile(path_, false, properties); });
  }

  std::vector<std::string> headings() const override {
    std::vector<std::string> headings;
    const parquet::SchemaDescriptor& schema = *file_->metadata()->schema();
    headings.reserve(schema.num_columns());
    for (int i = 0; i < schema.num_columns(); ++i)
      headings.push_back(schema.Column(i)->path()->ToDotString());
    // pandas appends the row numbers of a filtered table, which would pass for weights.
    if (headings.size() > 2 && headings.back() == "__index_level_0__") headings.pop_back();
    return headings;
  }
  std::uint64_t block_count() const override { return file_->metadata()->num_row_groups(); }

  void read(std::uint64_t block, std::span<const std::uint32_t> columns,
            const TakeRows& take) override {
    guarded([&] {
      const std::shared_ptr<parquet::RowGroupReader> group =
          file_->RowGroup(static_cast<int>(block));
      std::vector<ColumnCursor> cursors;
      cursors.reserve(columns.size());
      for (const int column : columns)
        cursors.emplace_back(*group, *file_->metadata()->schema()->Column(column), column);
      std::vector<TypedColumn> views(columns.size());
      for (std::uint64_t left = group->metadata()->num_rows(); left > 0;) {
        std::size_t rows = left;
        for (ColumnCursor& cursor : cursors) rows = std::min(rows, cursor.available());
        for (std::size_t i = 0; i < views.size(); ++i) views[i] = cursors[i].take(rows);
        if (!take(views, rows)) break;
        left -= rows;
      }
    });
  }

 private:
  template <class Work>
  void guarded(Work&& work) const {
    try {
      work();
    } catch (const parquet::ParquetException& problem) {
      throw bad_input("cannot read {} as Parquet: {}", path_, problem.what());
    }
  }

  std::string path_;
  std::unique_ptr<parquet::ParquetFileReader> file_;
};

}  // namespace

std::unique_ptr<ColumnSource> open_parquet(const std::string& path) {
  return std::make_unique<ParquetTable>(path);
}

}  // namespace graphbsp

#else

namespace graphbsp {

std::unique_ptr<ColumnSource> open_parquet(const std::string& path) {
  throw bad_input(
      "{} is a Parquet file, and this graphbsp was built without Arrow: build it where CMake finds "
      "Arrow's libparquet, or export the table as CSV",
      path);
}

}  // namespace graphbsp

#endif
