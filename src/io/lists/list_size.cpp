#include <algorithm>
#include <filesystem>

#include "graphbsp/core/file.hpp"
#include "graphbsp/core/sort.hpp"
#include "graphbsp/io/memory_table.hpp"
#include "graphbsp/io/vertex_lists.hpp"
#include "src/io/bytes/decode.hpp"
#include "src/io/bytes/decompress.hpp"
#include "src/io/columns/column_files.hpp"
#include "src/io/lists/pairs.hpp"
#include "src/io/read/input_plan.hpp"
#include "src/io/read/list_files.hpp"
#include "src/io/read/pieces.hpp"

namespace graphbsp {
namespace {

std::uint64_t estimate_file_rows(const std::string& path, const std::string& encoding) {
  if (!is_regular(path)) return 0;
  if (const std::optional<GraphFormat> format = column_format(path, {})) {
    const auto source = open_columns(path, *format, {.columns = "1,2"});
    std::uint64_t first_block = 0;
    if (source->block_count() == 0) return 0;
    source->read(0, {}, [&](std::span<const TypedColumn>, std::size_t rows) {
      first_block += rows;
      return true;
    });
    return first_block * source->block_count();
  }
  constexpr std::uint64_t kProbes = 32;
  constexpr std::uint64_t kProbeBytes = 64 * kKiB;
  const File file(path, File::Mode::kRead);
  StreamPtr stream = open_raw(path);
  if (file.size() < kProbes * kProbeBytes || !decompress(stream, false).empty()) {
    return measure_list(path, encoding, false).rows;
  }
  Buffer<char> probe(kProbeBytes);
  std::uint64_t lines = 0;
  for (std::uint64_t i = 0; i < kProbes; ++i) {
    file.read(file.size() / kProbes * i, std::as_writable_bytes(probe.span()));
    lines += std::max(std::ranges::count(probe, '\n'), std::ranges::count(probe, '\r'));
  }
  return static_cast<std::uint64_t>(1.0 * lines * file.size() / (kProbes * kProbeBytes));
}

}  // namespace

std::uint64_t estimate_rows(const std::string& path, const std::string& encoding) {
  if (const MemoryTable* table = find_table(path)) return table->rows();
  std::uint64_t rows = 0;
  for (const std::string& part : files_of(path)) rows += estimate_file_rows(part, encoding);
  return rows;
}

ListSize measure_list(const std::string& path, const std::string& encoding, bool of_sets) {
  if (const MemoryTable* table = find_table(path)) {
    const auto& sets = table->columns.at(0).names;
    return {of_sets && sets ? sets->size() : table->rows(), table->rows()};
  }
  std::error_code error;
  if (is_read_once(path) || !std::filesystem::is_regular_file(path, error)) return {};
  const bool gmt = of_sets && ending_of(path) == ".gmt";
  StreamPtr stream = open_raw(path);
  decompress(stream, false);
  decode(stream, encoding);
  const char separator =
      of_sets && !gmt ? choose_separator(take_sample(*stream, kMaxTableLineBytes)) : '\t';
  Cutter cutter(std::move(stream), GraphFormat::kEdgeList);
  ListSize size;
  Buffer<std::uint64_t> sets;  // hashes of their names
  try {
    for (Buffer<char> piece; cutter.append_piece(piece); piece.clear()) {
      for (std::string_view rest(piece.data(), piece.size()); !rest.empty();) {
        const std::string_view line = take_line(rest);
        if (line.empty()) continue;
        size.entries += gmt ? std::ranges::count(line, '\t') : 1;
        if (Field name; of_sets && Fields(line, separator).next(name)) {
          const std::uint64_t hash = std::hash<std::string_view>()(name.text);
          if (sets.empty() || sets.back() != hash) sets.push_back(hash);
        }
      }
    }
  } catch (const BadLine&) {
    return {};  // the reader proper knows the line
  }
  sort_keys(sets);
  size.rows = of_sets ? std::unique(sets.begin(), sets.end()) - sets.begin() : size.entries;
  return size;
}

}  // namespace graphbsp
