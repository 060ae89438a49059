// An edge on each line: edge lists, Matrix Market and DIMACS.
//
// Nearly all lines of a large file are two plain numbers and perhaps a weight. A tight loop takes
// those, and leaves every other line, right or wrong, to the general TableRow.
#include <fast_float/fast_float.h>

#include <cmath>

#include "src/io/formats/parse.hpp"

namespace graphbsp {
namespace {

class PlainLines {
 public:
  explicit PlainLines(const FilePlan& plan)
      : separator_(plan.table.separator),
        other_separator_(separator_ == kBlanks ? '\t' : separator_),
        tag_(plan.row_tag),
        weighted_(plan.weighted),
        further_fields_(plan.table.max_width - (plan.weighted ? 3 : 2)),
        decimal_mark_(plan.table.decimal_mark),
        first_id_(plan.declared ? 1 : 0),
        sources_(plan.declared ? plan.declared->rows : UINT64_MAX),
        targets_(plan.declared ? plan.declared->columns : UINT64_MAX) {}

  static bool suit(const FilePlan& plan) {
    const TableLayout& table = plan.table;
    const std::uint32_t first = plan.row_tag == '\0' ? 0 : 1;
    const bool numbers = !table.names || (table.numbers_as_names[0] && table.numbers_as_names[1]);
    return numbers && table.keys[0] == first && table.keys[1] == first + 1 &&
           (!plan.weighted || table.weight == first + 2) && table.separator != table.decimal_mark;
  }

  /// Takes lines from `next` on, and returns the start of the first that is not plain.
  /// Numbers that are names, as in a bipartite graph, keep their spelling.
  template <bool kNames>
  const char* take(const char* next, const char* end, Parsing& piece) const {
    EdgeSink& sink = piece.sink;
    const TableLayout layout = piece.plan.table;
    std::uint64_t lines = 0;
    while (next != end) {
      const char* at = next;
      std::uint64_t source = 0;
      std::uint64_t target = 0;
      Weight weight = 1;
      if (tag_ != '\0' && (*at++ != tag_ || !take_separator(at))) break;
      const char* const first = at;
      if (!take_digits(at, source)) break;
      const std::string_view source_name(first, at);
      if (!take_separator(at)) break;
      const char* const second = at;
      if (!take_digits(at, target)) break;
      const std::string_view target_name(second, at);
      if (weighted_ && (!take_separator(at) || !take_weight(at, end, weight))) break;
      if (source - first_id_ >= sources_ || target - first_id_ >= targets_) break;
      if (*at != '\n' && !skip_to_line_end(at, end)) break;
      if constexpr (kNames) {
        sink.add(source_name, target_name, weight);
      } else {
        if (!layout.pads_as_usual(source_name.size(), *first) ||
            !layout.pads_as_usual(target_name.size(), *second)) [[unlikely]] {
          piece.noted(static_cast<VertexId>(source), source_name);
          piece.noted(static_cast<VertexId>(target), target_name);
        }
        sink.add(static_cast<VertexId>(source), static_cast<VertexId>(target), weight);
      }
      next = at + 1;
      ++lines;
    }
    piece.lines += lines;
    piece.tally.edges += lines;
    return next;
  }

 private:
  bool is_separator(char c) const { return c == separator_ || c == other_separator_; }

  bool take_separator(const char*& at) const {
    if (!is_separator(*at)) return false;
    ++at;
    while (*at == ' ') [[unlikely]] {
      ++at;
    }
    return true;
  }

  bool take_weight(const char*& at, const char* end, Weight& weight) const {
    const char* const first = at;
    std::uint64_t whole = 0;
    if (!take_digits(at, whole)) return false;
    weight = static_cast<Weight>(static_cast<std::int64_t>(whole));
    if (*at != decimal_mark_ && *at != 'e') return true;
    const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark_);
    const auto read = fast_float::from_chars_advanced(first, end, weight, options);
    at = read.ptr;
    return read.ec == std::errc{} && std::isfinite(weight);
  }

  /// Moves to the last character of the line's end, over fields that are of no concern.
  bool skip_to_line_end(const char*& at, const char* end) const {
    if (*at != '\r') {
      if (!is_separator(*at)) return false;
      std::uint32_t fields = 0;
      for (; !is_line_end(*at); ++at) {
        if (*at == '"') return false;
        fields += is_separator(*at);
      }
      if (fields > further_fields_) return false;
    }
    if (*at == '\r' && at + 1 != end && at[1] == '\n') ++at;
    return true;
  }

  char separator_;
  char other_separator_;
  char tag_;
  bool weighted_;
  std::uint32_t further_fields_;  // that a line may have
  char decimal_mark_;
  std::uint64_t first_id_;
  std::uint64_t sources_;
  std::uint64_t targets_;
};

/// False for a comment, or a line `n` that describes a vertex.
bool check_dimacs_tag(std::string_view content, char tag) {
  if (content.empty() || content[0] == 'c' || content.starts_with("n ") || is_comment(content))
    return false;
  if (tag != '\0' && (content[0] != tag || content.size() < 2 || !is_blank(content[1]))) {
    throw BadLine("{} is neither an edge, which begins with '{}', nor a comment", shown(content),
                  tag);
  }
  return true;
}

void take_row(std::string_view line, TableRow& row, Parsing& piece) {
  const FilePlan& plan = piece.plan;
  if (plan.format == GraphFormat::kDimacs && !check_dimacs_tag(content_of(line), plan.row_tag))
    return;
  if (!row.read(line)) return;
  if (plan.vertices_only) {
    plan.table.names ? piece.sink.add_vertex(row.name(0)) : piece.sink.add_vertex(row.id(0));
    return;
  }
  const auto weight = [&] { return piece.weight([&] { return row.weight(); }); };
  if (!plan.weighted) piece.check_weights([&] { row.refuse_weight(); });
  if (plan.table.names) {
    const std::string_view source = row.name(0);
    const std::string_view target = row.name(1);
    piece.sink.add(source, target, weight());
  } else {
    const Edge edge{piece.id(row.text(0)), piece.id(row.text(1))};
    if (plan.declared) {
      require_declared(edge.source, plan.declared->rows);
      require_declared(edge.target, plan.declared->columns);
    }
    piece.sink.add(edge.source, edge.target, weight());
  }
  ++piece.tally.edges;
}

}  // namespace

void parse_table(Parsing& piece) {
  const PlainLines plain(piece.plan);
  const bool try_plain = PlainLines::suit(piece.plan);
  TableRow row(piece.plan.table);
  const char* const end = piece.text.data() + piece.text.size();
  for (std::string_view rest = piece.text; !rest.empty(); ++piece.lines) {
    if (try_plain) {
      rest = {piece.plan.table.names ? plain.take<true>(rest.data(), end, piece)
                                     : plain.take<false>(rest.data(), end, piece),
              end};
      if (rest.empty()) break;
    }
    take_row(take_line(rest), row, piece);
  }
  piece.tally.header_copies = row.header_copies();
}

}  // namespace graphbsp
