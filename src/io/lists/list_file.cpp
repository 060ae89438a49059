#include "src/io/lists/list_file.hpp"

#include "src/io/bytes/decode.hpp"
#include "src/io/bytes/decompress.hpp"
#include "src/io/read/pieces.hpp"

namespace graphbsp {

ListFile::ListFile(const Graph& graph, const std::string& path, const ListOptions& options)
    : graph_(graph), name_(display_name(path)), options_(options) {
  if (!graph.comm().is_root()) return;
  stream_ = open_raw(path);
  decompress(stream_, false);
  decode(stream_, options.encoding);
}

Buffer<VertexId> ListFile::read_lines(BodyStart body, std::string_view entries,
                                      const VisitLine& visit) {
  std::optional<Cutter> cutter;
  if (stream_) {
    stream_->skip(stream_->peek(body.offset).size());
    cutter.emplace(std::move(stream_), GraphFormat::kEdgeList);
  }
  ListedVertices vertices(graph_, name_, options_);
  std::uint64_t line = body.lines_before + 1;
  for (bool more = true; more; more = graph_.comm().any(more)) {
    Buffer<char> piece;
    try {
      more = cutter && cutter->append_piece(piece);
      for (std::string_view rest(piece.data(), piece.size()); !rest.empty(); ++line) {
        visit(take_line(rest), line, vertices);
      }
    } catch (const BadLine& problem) {
      throw error_at(name_, line, problem.what());
    }
    vertices.flush();
  }
  return vertices.finish(entries);
}

Buffer<VertexId> ListFile::read_table(TableKind kind, const std::function<void(TableRow&)>& visit) {
  const Table table = inspect(kind);
  const int key = kind == TableKind::kList ? 0 : 1;
  TableRow row(table.layout);
  return read_lines(table.body, key == 0 ? "listed vertices" : "members",
                    [&](std::string_view text, std::uint64_t line, ListedVertices& vertices) {
                      if (!row.read(text)) return;
                      vertices.add(row.name(key), line);
                      visit(row);
                    });
}

Table ListFile::inspect(TableKind kind) {
  const bool names = graph_.names() != nullptr;
  TableRequest request{
      .kind = kind,
      .ids = names ? IdKind::kNames : IdKind::kNumbers,
      .weights = kind == TableKind::kList ? WeightUse::kIgnored : WeightUse::kIfPresent};
  const int key = kind == TableKind::kList ? 0 : 1;
  bool hashes_are_names = false;
  if (kind == TableKind::kList && names && lines_are_names(hashes_are_names)) {
    request.separator = kWholeLine;
  }
  Table table;
  if (stream_) table = inspect_table(stream_, request);
  // A vertex may well be called "source" or "name".
  std::vector<std::string_view> heading;
  const std::size_t column = table.layout.keys[key];
  if (names && column < table.header.size()) heading.emplace_back(table.header[column]);
  if (const std::vector<bool> found = are_vertices(heading); !found.empty() && found[0]) {
    request.header = false;
    table = inspect_table(stream_, request);
  }
  table.layout.numbers_as_names = {};
  if (!names) table.layout.numbers_as_names[key] = true;
  table.layout.hash_begins_name |= hashes_are_names;
  if (kind == TableKind::kSeedSets) table.layout.names = true;  // those of the sets
  return table;
}

/// Rank 0's answer: which of its texts name vertices.
std::vector<bool> ListFile::are_vertices(const std::vector<std::string_view>& texts) const {
  NameList names;
  for (const std::string_view text : texts) {
    std::string spare;
    try {
      names.push_back(parse_name({text}, spare));
    } catch (const BadLine&) {
      names.push_back("");  // which names none
    }
  }
  std::vector<bool> found;
  for (const VertexId id : look_up(graph_, names, options_.side)) found.push_back(id != kNoId);
  return found;
}

/// A name may hold spaces and commas, so the graph decides whether they separate.
bool ListFile::lines_are_names(bool& hashes_are_names) {
  const Sample sample = stream_ ? take_sample(*stream_, kMaxTableLineBytes) : Sample{};
  std::vector<std::string_view> texts;
  for (const SampleLine& line : sample.lines) {
    const Row row = split_row(line, line.text, kBlanks);
    texts.insert(texts.end(), {content_of(line.text), row[0]});
  }
  const std::vector<bool> found = are_vertices(texts);
  std::size_t whole_lines = 0;
  std::size_t first_words = 0;
  for (std::size_t i = 0; i < found.size(); i += 2) {
    whole_lines += found[i];
    first_words += !found[i] && found[i + 1];
    hashes_are_names |= texts[i].starts_with('#') && found[i];
  }
  if (sample.lines.empty()) return false;
  return 2 * whole_lines > sample.lines.size() ||
         (choose_separator(sample) == kBlanks && whole_lines >= first_words);
}

}  // namespace graphbsp
