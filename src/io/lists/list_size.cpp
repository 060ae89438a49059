#include <algorithm>
#include <filesystem>

#include "graphbsp/core/sort.hpp"
#include "graphbsp/io/vertex_lists.hpp"
#include "src/io/bytes/decode.hpp"
#include "src/io/bytes/decompress.hpp"
#include "src/io/read/pieces.hpp"

namespace graphbsp {

ListSize measure_list(const std::string& path, const std::string& encoding, bool of_sets) {
  std::error_code error;
  if (is_standard_input(path) || !std::filesystem::is_regular_file(path, error)) return {};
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
