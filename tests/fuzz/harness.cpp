#include "tests/fuzz/harness.hpp"

#include <array>

#include "src/io/bytes/decode.hpp"
#include "src/io/bytes/decompress.hpp"
#include "src/io/formats/headers.hpp"
#include "src/io/formats/inspect.hpp"
#include "src/io/read/pieces.hpp"

namespace graphbsp::fuzz {
namespace {

GraphOptions options_from(std::uint8_t bits, std::optional<GraphFormat> format) {
  constexpr std::array kColumns{"", "", "2,1,3", "a,b"};
  GraphOptions options{.format = format,
                       .names = (bits & 4) != 0,
                       .bipartite = (bits & 8) != 0,
                       .weights = static_cast<WeightUse>(bits & 3)};
  if (format) return options;
  options.columns = kColumns[bits >> 4 & 3];
  if ((bits & 64) != 0) options.header = (bits & 128) != 0;
  return options;
}

void read(std::string_view file, const GraphOptions& options, bool as_list) {
  StreamPtr stream = stream_of(file, "file");
  const bool binary = record_bytes(options.format.value_or(GraphFormat::kEdgeList)) > 0;
  decompress(stream, binary);
  if (!binary) decode(stream, "");
  FilePlan edges;
  edges.table.names = options.bipartite;
  const FilePlan plan =
      (as_list ? inspect_vertex_file(stream, options, edges) : inspect(stream, options)).plan;
  if (plan.access == FileAccess::kNothing) return;

  // Their megabytes would take longer to set up than an input takes to parse.
  static EdgeLog log;
  static NameTable names;
  static EdgeSink numbered(log, nullptr, false, true);
  static EdgeSink named(log, &names, true, true);
  stream->skip(stream->peek(plan.body.offset).size());
  Cutter cutter(std::move(stream), plan.format);
  Buffer<char> piece;
  if (!cutter.append_piece(piece)) return;
  // Of the exact size, so that reading beyond the padding is noticed.
  const std::size_t bytes = pad(piece).size();
  const std::vector<char> text(piece.begin(), piece.end());
  Parsing parsing{plan,
                  {text.data(), bytes},
                  0,
                  options.weights == WeightUse::kIfUsable,
                  plan.table.names || options.bipartite ? named : numbered};
  parse(parsing);
  check_counts("file", plan, parsing.tally);
}

}  // namespace

void read_as_one_of(std::span<const std::optional<GraphFormat>> formats,
                    std::span<const std::uint8_t> input) {
  if (memory::limit() > kGiB) memory::set_limit(kGiB);
  if (input.size() < 2) return;
  const std::optional<GraphFormat> format = formats[input[0] % formats.size()];
  try {
    read({reinterpret_cast<const char*>(input.data()) + 2, input.size() - 2},
         options_from(input[1], format), format == GraphFormat::kEdgeList);
  } catch (const BadLine&) {
    return;  // a refusal is a right answer
  } catch (const Error&) {
    return;
  }
}

}  // namespace graphbsp::fuzz
