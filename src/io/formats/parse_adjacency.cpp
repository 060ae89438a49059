// A vertex and its neighbours on each line: adjlist, neighbors, dijkstra, SIF and METIS.
#include <algorithm>

#include "graphbsp/core/random.hpp"
#include "src/io/formats/parse.hpp"

namespace graphbsp {
namespace {

/// The fields of a line that are not empty.
class Entries {
 public:
  Entries(std::string_view line, char separator) : fields_(line, separator) {}

  bool next(Field& field) {
    while (fields_.next(field)) {
      fields_.require_closed_quotes();
      if (!field.text.empty()) return true;
    }
    return false;
  }
  Field require(std::string_view what) {
    Field field;
    if (!next(field)) throw BadLine("{} is missing", what);
    return field;
  }

 private:
  Fields fields_;
};

/// For a field of the piece, which has padding behind it.
VertexId id_in(const Field& field) {
  const char* at = field.text.data();
  std::uint64_t id = 0;
  if (at != nullptr && take_digits(at, id) && at == field.text.data() + field.text.size()) {
    return static_cast<VertexId>(id);
  }
  return parse_id(field.text);
}

/// Adds the edges of one vertex, be the ids numbers or names.
class Source {
 public:
  Source(Parsing& piece, const Field& field) : piece_(piece), text_(field.text) {
    if (piece.plan.table.names) {
      name_ = parse_name(field, spare_);
    } else {
      id_ = id_in(field);
    }
  }

  void declare(Role role) {
    name_.empty() ? piece_.sink.add_vertex(id_, 0, role) : piece_.sink.add_vertex(name_, 0, role);
  }
  void add_edge(const Field& target, Weight weight) {
    if (name_.empty()) {
      piece_.sink.add(piece_.noted(id_, text_), piece_.noted(id_in(target), target.text), weight);
    } else {
      piece_.sink.add(name_, parse_name(target, target_spare_), weight);
    }
    ++piece_.tally.edges;
  }

 private:
  Parsing& piece_;
  std::string_view text_;
  VertexId id_{};
  std::string_view name_;
  std::string spare_;
  std::string target_spare_;
};

void take_neighbors(std::string_view line, Parsing& piece) {
  Entries entries(line, piece.plan.table.separator);
  Field field;
  if (!entries.next(field)) return;
  Source source(piece, field);
  std::optional<std::uint64_t> stated;
  if (piece.plan.format == GraphFormat::kAdjList) {
    stated = parse_count(entries.require("the count of neighbours").text);
  }
  const bool has_kind = piece.plan.format == GraphFormat::kSif && entries.next(field);
  std::uint64_t count = 0;
  for (; entries.next(field); ++count) source.add_edge(field, 1);
  if (has_kind && count == 0) throw BadLine("{} is not `vertex kind neighbor...`", shown(line));
  if (count == 0) source.declare(Role::kDeclared);
  if (stated && count != *stated) {
    throw BadLine(
        "the line announces {} neighbours and lists {}; for lines without a count give "
        "--format neighbors",
        *stated, count);
  }
}

void take_dijkstra(std::string_view line, Parsing& piece) {
  Fields fields(line, line.contains('\t') ? '\t' : kBlanks);
  std::array<Field, 3> parts;
  for (Field& part : parts) {
    if (!fields.next(part)) part = {};
  }
  const auto& [vertex, distance, neighbors] = parts;
  if (distance.text.empty() || distance.text.contains(':')) {
    throw BadLine("{} is not `id TAB distance TAB neighbor:weight,...`", shown(line));
  }
  Source source(piece, vertex);
  source.declare(try_id(distance.text, true) == VertexId{0} ? Role::kStart : Role::kDeclared);
  if (neighbors.text == "0") return;
  if (Field path; neighbors.text.ends_with(',') && fields.next(path) && path.text.contains(':')) {
    throw BadLine("the list of neighbours is cut by a blank after {}", shown(neighbors.text));
  }
  Entries entries(neighbors.text, ',');
  for (Field entry; entries.next(entry);) {
    const std::size_t colon = entry.text.rfind(':');
    if (colon == std::string_view::npos)
      throw BadLine("{} is not `neighbor:weight`", shown(entry.text));
    source.add_edge({trimmed(entry.text.substr(0, colon))},
                    piece.weight([&] { return parse_weight(entry.text.substr(colon + 1)); }));
  }
}

/// Each edge is listed from both ends. The one from the lower end is kept.
void take_metis(std::string_view line, Parsing& piece) {
  const FilePlan& plan = piece.plan;
  const std::uint64_t vertices = plan.declared->rows;
  const std::uint64_t number = piece.first_vertex_line + piece.tally.vertex_lines + 1;
  ++piece.tally.vertex_lines;
  if (line.empty()) return;
  if (number > vertices) throw BadLine("the header declares only {} vertices", vertices);

  const auto source = static_cast<VertexId>(number);
  Entries entries(line, kBlanks);
  for (std::uint32_t i = 0; i < plan.vertex_fields; ++i) entries.require("a vertex weight");
  for (Field field; entries.next(field);) {
    const VertexId target = id_in(field);
    require_declared(target, vertices);
    Weight weight = 1;
    if (plan.weights_in_lists) {
      field = entries.require("the last neighbour's weight");
      weight = piece.weight([&] { return parse_weight(field.text); });
    }
    const std::uint64_t hash =
        random_bits(raw(std::min(source, target)), raw(std::max(source, target)),
                    std::bit_cast<std::uint64_t>(weight));
    if (source <= target) piece.sink.add(source, target, weight);
    if (source != target) piece.tally.asymmetry += source < target ? hash : -hash;
    piece.tally.loops += source == target;
    ++piece.tally.edges;
  }
}

}  // namespace

std::uint64_t count_vertex_lines(std::string_view text) {
  std::uint64_t count = 0;
  while (!text.empty()) count += is_comment(content_of(take_line(text))) ? 0 : 1;
  return count;
}

void parse_adjacency(Parsing& piece) {
  for (std::string_view rest = piece.text; !rest.empty(); ++piece.lines) {
    const std::string_view line = content_of(take_line(rest));
    if (is_comment(line) && !(line[0] == '%' && piece.plan.table.percent_begins_name)) continue;
    if (piece.plan.format == GraphFormat::kMetis) {
      take_metis(line, piece);
    } else if (!line.empty()) {
      piece.plan.format == GraphFormat::kDijkstra ? take_dijkstra(line, piece)
                                                  : take_neighbors(line, piece);
    }
  }
}

}  // namespace graphbsp
