#include "src/io/lists/look_up.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/format.hpp"
#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

Buffer<VertexId> look_up_names(const Names& names, const NameList& texts, int side) {
  Buffer<VertexId> ids = names.find(texts, names.bipartite() && side == 1 ? 1 : 0);
  if (names.bipartite() && side == kEitherSide) {
    const Buffer<VertexId> others = names.find(texts, 1);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (others[i] != kNoId) ids[i] = ids[i] == kNoId ? others[i] : kOnBothSides;
    }
  }
  return ids;
}

/// A file with no vertex of the graph is the wrong file. A program's list, such as a basket of new
/// items, may well have none.
bool may_have_no_vertex(const std::string& list, const ListOptions& options) {
  return options.missing == Missing::kSkip && find_table(list) != nullptr;
}

}  // namespace

Buffer<VertexId> look_up(const Graph& graph, const NameList& texts, int side) {
  if (graph.names() == nullptr) {
    Buffer<VertexId> ids(texts.size());
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = try_id(texts[i]).value_or(kNoId);
    return ask_owners<VertexId>(
        graph.comm(), ids, [&](VertexId id) { return graph.placement().owner(id); },
        [&](VertexId id) { return id != kNoId && graph.find(id) ? id : kNoId; });
  }
  Buffer<VertexId> ids = look_up_names(*graph.names(), texts, side);
  NameList whole_numbers;
  Buffer<std::size_t> places;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] != kNoId || texts[i].find_first_of(".,e") == std::string_view::npos) continue;
    if (const std::optional<VertexId> number = try_id(texts[i])) {
      whole_numbers.push_back(std::to_string(raw(*number)));
      places.push_back(i);
    }
  }
  const Buffer<VertexId> found = look_up_names(*graph.names(), whole_numbers, side);
  for (std::size_t i = 0; i < found.size(); ++i) ids[places[i]] = found[i];
  return ids;
}

std::string shown_vertex(const Graph& graph, std::string_view text) {
  return graph.names() == nullptr && try_id(text) ? std::string(text) : shown(text);
}

void Absences::settle(const std::string& list, std::string_view entries,
                      const ListOptions& options) const {
  if (absent == 0) return;
  const std::string count = fmt::format(
      "{} of {} {}: {}{}", format_count(absent), format_count(listed), entries,
      fmt::join(examples, ", "), examples.size() == kExamples && absent > kExamples ? ", ..." : "");
  const bool hopeless = absent == listed && !may_have_no_vertex(list, options);
  if (hopeless && listed == 1) throw bad_input("{}", first);
  if (hopeless || !options.missing) throw bad_input("{}. It lacks {}", first, count);
  if (options.missing == Missing::kRefuse) {
    throw bad_input("{}. It lacks {}. Give --missing skip to go on without those", first, count);
  }
  options.note(fmt::format("{}: skipped, as the graph lacks them, {}", list, count));
}

std::string ListedVertices::place(std::size_t i) const {
  return lines_[i] == 0 ? list_ : fmt::format("{}, line {}", list_, lines_[i]);
}

void ListedVertices::flush() {
  const Buffer<VertexId> found = look_up(graph_, texts_, options_.side);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] == kOnBothSides) {
      throw bad_input("{}: both sides of the graph have a vertex {}: add --only-side 0 or 1",
                      place(i), shown(texts_[i]));
    }
    if (found[i] == kNoId && may_be_comment_[i]) continue;
    ++absences_.listed;
    if (found[i] != kNoId) continue;
    std::vector<std::string>& examples = absences_.examples;
    if (++absences_.absent > 1 && examples.size() == Absences::kExamples) continue;
    const std::string vertex = shown_vertex(graph_, texts_[i]);
    if (!std::ranges::contains(examples, vertex)) examples.push_back(vertex);
    if (absences_.absent > 1) continue;
    const Names* const names = graph_.names();
    absences_.first = fmt::format("{}: vertex {} is not in the graph", place(i), vertex);
    if (names == nullptr && !try_id(texts_[i])) absences_.first += ", whose ids are whole numbers";
    if (names != nullptr && names->bipartite() && options_.side != kEitherSide) {
      absences_.first += fmt::format(" on side {}", options_.side);
    }
    if (lines_[i] == 1 && absences_.listed == 1)
      absences_.first += " (if this line is a header, remove it)";
  }
  ids_.append(all_gather<VertexId>(graph_.comm(), found).records);
  texts_ = {};
  lines_.clear();
  may_be_comment_.clear();
}

Buffer<VertexId> ListedVertices::finish(std::string_view entries) {
  flush();
  if (graph_.comm().is_root() && absences_.listed == 0 && !may_have_no_vertex(list_, options_))
    throw bad_input("{} lists no vertex", list_);
  absences_.settle(list_, entries, options_);
  graph_.comm().barrier();  // where the other ranks learn of a refusal
  return std::move(ids_);
}

Buffer<VertexId> look_up_column(const Graph& graph, const MemoryColumn& column,
                                const std::string& list, std::string_view entries,
                                const ListOptions& options) {
  ListedVertices vertices(graph, list, options);
  const std::string lead = list + ": ";
  std::string spare;
  for (std::size_t row = 0; row < column.rows && graph.comm().is_root(); ++row) {
    vertices.add(stored_name(column.text(row, spare), lead), 0);
  }
  return vertices.finish(entries);
}

}  // namespace graphbsp
