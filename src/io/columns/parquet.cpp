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

/// Delivers one column of a row group, a batch at a time.
class ColumnCursor {
 public:
  ColumnCursor(parquet::RowGroupReader& group, const parquet::ColumnDescriptor& column, int index)
      : column_(column), type_(*column.logical_type()) {
    const bool plain = type_.is_none() || type_.is_int() || type_.is_string() || type_.is_enum() ||
                       type_.is_decimal();
    if (plain && column.max_repetition_level() == 0) reader_ = group.Column(index);
  }

  TypedColumn next(std::size_t rows) {
    const bool is_unsigned =
        type_.is_int() && !static_cast<const parquet::IntLogicalType&>(type_).is_signed();
    switch (reader_ ? column_.physical_type() : parquet::Type::UNDEFINED) {
      case parquet::Type::INT32:
        return numbers<parquet::Int32Type>(is_unsigned ? 'u' : 'i', rows);
      case parquet::Type::INT64:
        return numbers<parquet::Int64Type>(is_unsigned ? 'u' : 'i', rows);
      case parquet::Type::FLOAT:
        return numbers<parquet::FloatType>('f', rows);
      case parquet::Type::DOUBLE:
        return numbers<parquet::DoubleType>('f', rows);
      case parquet::Type::BYTE_ARRAY:
        return texts<parquet::ByteArrayType>(rows);
      case parquet::Type::FIXED_LEN_BYTE_ARRAY:
        if (type_.is_decimal()) return texts<parquet::FLBAType>(rows);
        [[fallthrough]];
      default:
        return unusable();
    }
  }

 private:
  /// Reads `rows` rows, and calls `take` with each page's values, which leave out the missing ones.
  template <class Type, class Take>
  void read(std::size_t rows, Take&& take) {
    using Value = typename Type::c_type;
    auto& reader = static_cast<parquet::TypedColumnReader<Type>&>(*reader_);
    values_.resize(rows * sizeof(Value));
    auto* const values = reinterpret_cast<Value*>(values_.data());
    std::size_t found = 0;
    for (std::size_t row = 0; row < rows;) {
      std::int64_t count = 0;
      const std::int64_t got =
          reader.ReadBatch(rows - row, &levels_[row], nullptr, values + found, &count);
      if (got == 0) throw parquet::ParquetException("a column ends before its row group does");
      take(std::span<const Value>(values + found, count));
      row += got;
      found += count;
    }
    all_present_ = found == rows;
    for (std::size_t row = 0; !all_present_ && row < rows; ++row) {
      present_[row] = levels_[row] == column_.max_definition_level();
    }
  }

  /// Moves the values that are present to their own rows.
  template <class T>
  TypedColumn spread(char kind, T* values, std::size_t rows) {
    if (!all_present_) {
      std::size_t from = std::count(present_.begin(), present_.begin() + rows, true);
      for (std::size_t row = rows; row-- > 0;) values[row] = present_[row] ? values[--from] : T{};
    }
    return {kind, sizeof(T), reinterpret_cast<const std::byte*>(values), sizeof(T),
            all_present_ ? nullptr : present_.data()};
  }

  template <class Type>
  TypedColumn numbers(char kind, std::size_t rows) {
    if constexpr (std::is_integral_v<typename Type::c_type>) {
      if (type_.is_decimal() && column_.type_scale() != 0) return texts<Type>(rows);
    }
    read<Type>(rows, [](auto) {});
    return spread(kind, reinterpret_cast<typename Type::c_type*>(values_.data()), rows);
  }

  /// A page's strings are gone once the next is read, so they are copied.
  template <class Type>
  TypedColumn texts(std::size_t rows) {
    text_.clear();
    ends_.clear();
    read<Type>(rows, [&](auto values) {
      for (const auto& value : values) {
        append(value);
        ends_.push_back(text_.size());
      }
    });
    for (std::size_t i = 0, begin = 0; i < ends_.size(); begin = ends_[i++]) {
      views_[i] = {text_.data() + begin, ends_[i] - begin};
    }
    return spread('t', views_.data(), rows);
  }

  void append(const arrow::Decimal256& value) {
    std::string digits = value.ToString(column_.type_scale());
    // Without its last zeros, 1.500 cannot be taken for fifteen hundred.
    if (digits.find('.') != std::string::npos && digits.find('E') == std::string::npos) {
      digits.erase(digits.find_last_not_of('0') + 1);
      if (digits.ends_with('.')) digits.pop_back();
    }
    text_.append(digits);
  }
  void append(const parquet::FLBA& value) {
    append(parquet::ByteArray(column_.type_length(), value.ptr));
  }
  void append(const parquet::ByteArray& value) {
    if (!type_.is_decimal())
      return text_.append({reinterpret_cast<const char*>(value.ptr), value.len});
    PARQUET_ASSIGN_OR_THROW(const arrow::Decimal256 number,
                            arrow::Decimal256::FromBigEndian(value.ptr, value.len));
    append(number);
  }

  /// Times, lists and the like are neither vertices nor weights, and count as missing.
  TypedColumn unusable() {
    std::ranges::fill(present_, false);
    return {'u', 1, reinterpret_cast<const std::byte*>(present_.data()), 1, present_.data()};
  }

  const parquet::ColumnDescriptor& column_;
  const parquet::LogicalType& type_;
  std::shared_ptr<parquet::ColumnReader> reader_;
  Buffer<std::byte> values_;
  Buffer<std::int16_t> levels_{kBatchRows};
  Buffer<bool> present_{kBatchRows};
  bool all_present_ = true;
  Buffer<char> text_;
  Buffer<std::size_t> ends_;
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
        const std::size_t rows = std::min<std::uint64_t>(left, kBatchRows);
        for (std::size_t i = 0; i < views.size(); ++i) views[i] = cursors[i].next(rows);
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
