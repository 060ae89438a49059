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

Buffer<VertexId> ListFile::read_table(TableKind kind,
                                      const std::function<void(TableRow&, std::uint64_t)>& visit) {
  const Table table = inspect(kind);
  const int key = kind == TableKind::kList ? 0 : 1;
  TableRow row(table.layout);
  std::uint64_t rows = 0;
  Buffer<VertexId> ids =
      read_lines(table.body, key == 0 ? "listed vertices" : "members",
                 [&](std::string_view text, std::uint64_t line, ListedVertices& vertices) {
                   if (!row.read(text)) return;
                   vertices.add(row.name(key), line, key == 0 && is_comment(content_of(text)));
                   visit(row, line);
                   ++rows;
                 });
  std::string columns = "vertices in " + describe_column(table, table.layout.keys[key]);
  if (key == 1)
    columns = fmt::format("sets in {}, {}", describe_column(table, table.layout.keys[0]), columns);
  if (table.layout.weight < table.layout.width)
    columns += ", weights in " + describe_column(table, table.layout.weight);
  options_.note(
      fmt::format("{}: {}; {}; {}", name_, counted(rows, "row"), describe_header(table), columns));
  return ids;
}

// The graph knows its vertices, and so tells a header from a first row. As a name may hold spaces
// and commas, it also tells whether those separate anything.
Table ListFile::inspect(TableKind kind) {
  constexpr std::size_t kLeadingCells = 8;
  const bool names = graph_.names() != nullptr;
  const Sample sample = stream_ ? take_sample(*stream_, kMaxTableLineBytes) : Sample{};
  const char separator = choose_separator(sample);
  std::vector<std::string_view> texts;
  for (const SampleLine& line : sample.lines) {
    texts.insert(texts.end(), {content_of(line.text), split_row(line, line.text, kBlanks)[0]});
    const Row row = split_row(line, line.text, separator);
    texts.insert(texts.end(), row.cells.begin(),
                 row.cells.begin() + std::min(row.cells.size(), kLeadingCells));
  }
  const Texts vertices = vertices_among(texts);
  if (!stream_) return {};

  TableRequest request{
      .kind = kind,
      .ids = names ? IdKind::kNames : IdKind::kNumbers,
      .weights = kind == TableKind::kList ? WeightUse::kIgnored : WeightUse::kIfPresent,
      .is_vertex = [&](std::string_view text) { return vertices.contains(text); }};
  std::size_t whole_lines = 0;
  std::size_t first_words = 0;
  for (const SampleLine& line : sample.lines) {
    const bool whole = vertices.contains(content_of(line.text));
    whole_lines += whole ? 1 : 0;
    first_words += !whole && vertices.contains(split_row(line, line.text, kBlanks)[0]) ? 1 : 0;
  }
  const bool spaces_in_names =
      separator == kBlanks && whole_lines >= first_words && whole_lines > 0;
  if (kind == TableKind::kList && names &&
      (2 * whole_lines > sample.lines.size() || spaces_in_names)) {
    request.separator = kWholeLine;
  }
  Table table = inspect_table(stream_, request);
  TableLayout& layout = table.layout;
  layout.names = names || kind == TableKind::kSeedSets;
  layout.hash_begins_name |= kind == TableKind::kList;
  // Names stay as typed, since `look_up` knows what 7.0 stands for.
  layout.numbers_as_names = {!names && kind == TableKind::kList, !names};
  return table;
}

ListFile::Texts ListFile::vertices_among(const std::vector<std::string_view>& texts) const {
  NameList names;
  for (const std::string_view text : texts) {
    std::string spare;
    try {
      names.push_back(parse_name({text}, spare));
    } catch (const BadLine&) {
      names.push_back("");  // which names none
    }
  }
  const Buffer<VertexId> ids = look_up(graph_, names, options_.side);
  Texts found;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] != kNoId) found.emplace(texts[i]);
  }
  return found;
}

}  // namespace graphbsp
