// Rank 0 reads a list in batches. All ranks look each batch up together, and get its ids.
#include "graphbsp/io/vertex_lists.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphbsp/comm/exchange.hpp"
#include "src/io/bytes/decode.hpp"
#include "src/io/bytes/decompress.hpp"
#include "src/io/names/name_table.hpp"
#include "src/io/read/pieces.hpp"
#include "src/io/text/table.hpp"

namespace graphbsp {
namespace {

/// Vertices as rank 0 has read them: numbers or names, as the graph has them.
struct Wanted {
  Buffer<VertexId> numbers;
  NameList names;

  std::string text(std::size_t i) const {
    return numbers.empty() ? shown(names[i]) : std::to_string(raw(numbers[i]));
  }
};

constexpr VertexId kOnBothSides{-2};

/// Collective. kNoId for what the graph lacks; kOnBothSides only where either side would do.
Buffer<VertexId> look_up(const Graph& graph, const Wanted& wanted, int side) {
  const Names* const names = graph.names();
  if (names == nullptr) {
    return ask_owners<VertexId>(
        graph.comm(), wanted.numbers, [&](VertexId id) { return graph.placement().owner(id); },
        [&](VertexId id) { return graph.find(id) ? id : kNoId; });
  }
  Buffer<VertexId> ids = names->find(wanted.names, names->bipartite() && side == 1 ? 1 : 0);
  if (names->bipartite() && side == kEitherSide) {
    const Buffer<VertexId> others = names->find(wanted.names, 1);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (others[i] != kNoId) ids[i] = ids[i] == kNoId ? others[i] : kOnBothSides;
    }
  }
  return ids;
}

/// Collective. Appends rank 0's vertices to `ids` on every rank. `place(i)` says where one was
/// typed.
template <class Place>
void append_found(const Graph& graph, const Wanted& wanted, int side, Place&& place,
                  Buffer<VertexId>& ids) {
  const Buffer<VertexId> found = look_up(graph, wanted, side);
  const std::size_t missing = std::find(found.begin(), found.end(), kNoId) - found.begin();
  if (missing < found.size()) {
    const bool sided =
        graph.names() != nullptr && graph.names()->bipartite() && side != kEitherSide;
    throw bad_input("{}: vertex {} is not in the graph{}", place(missing), wanted.text(missing),
                    sided ? fmt::format(" on side {}", side) : "");
  }
  const std::size_t twice = std::find(found.begin(), found.end(), kOnBothSides) - found.begin();
  if (twice < found.size()) {
    throw bad_input("{}: both sides of the graph have a vertex {}: add --only-side 0 or 1",
                    place(twice), wanted.text(twice));
  }
  ids.append(all_gather<VertexId>(graph.comm(), found).records);
}

/// A table of which one column holds vertices. Only rank 0 has its text.
class ListFile {
 public:
  ListFile(const Graph& graph, const std::string& path, const ListOptions& options, TableKind kind)
      : graph_(graph), name_(display_name(path)), side_(options.side) {
    if (graph.comm().is_root()) {
      stream_ = open_raw(path);
      decompress(stream_, false);
      decode(stream_, options.encoding);
    }
    TableRequest request{
        .kind = kind,
        .ids = graph.names() != nullptr ? IdKind::kNames : IdKind::kNumbers,
        .weights = kind == TableKind::kList ? WeightUse::kIgnored : WeightUse::kIfPresent};
    key_ = kind == TableKind::kList ? 0 : 1;
    if (kind == TableKind::kList && graph.names() != nullptr && lines_are_names()) {
      request.separator = kWholeLine;
    }
    if (stream_) table_ = inspect_table(stream_, request);
    if (graph.names() != nullptr && header_is_vertex()) {
      request.header = false;
      if (stream_) table_ = inspect_table(stream_, request);
    }
    if (graph.names() != nullptr && decimals_are_names())
      table_.layout.numbers_as_names[key_] = false;
    table_.layout.hash_begins_name |= hashes_are_names_;
    if (kind == TableKind::kSeedSets) table_.layout.names = true;  // those of the sets
  }

  /// Collective. Calls `visit(row)` on rank 0 for each row, and returns the rows' vertices.
  template <class Visit>
  Buffer<VertexId> read(Visit&& visit) {
    std::optional<Cutter> cutter;
    if (stream_) {
      stream_->skip(stream_->peek(table_.body.offset).size());
      cutter.emplace(std::move(stream_), GraphFormat::kEdgeList);
    }
    Buffer<VertexId> ids;
    std::uint64_t lines = table_.body.lines_before;
    TableRow row(table_.layout);
    for (bool more = true; more;) {
      Buffer<char> piece;
      Wanted wanted;
      Buffer<std::uint64_t> line_of;
      try {
        more = cutter && cutter->append_piece(piece);
        for (std::string_view rest(piece.data(), piece.size()); !rest.empty(); ++lines) {
          if (!row.read(take_line(rest))) continue;
          graph_.names() != nullptr ? wanted.names.push_back(row.name(key_))
                                    : wanted.numbers.push_back(number_in(row));
          visit(row);
          line_of.push_back(lines + 1);
        }
      } catch (const BadLine& problem) {
        throw error_at(name_, lines + 1, problem.what());
      }
      const auto place = [&](std::size_t i) {
        return fmt::format("{}, line {}", name_, line_of[i]);
      };
      append_found(graph_, wanted, side_, place, ids);
      more = graph_.comm().any(more);
    }
    if (ids.empty()) throw bad_input("{} lists no vertex", name_);
    return ids;
  }

 private:
  VertexId number_in(const TableRow& row) const {
    if (const auto id = try_id(row.text(key_), table_.layout.ids_always_have_decimals)) return *id;
    throw BadLine("vertex {} is not in the graph, whose ids are whole numbers",
                  shown(row.text(key_)));
  }

  /// Collective. Rank 0's answer: which of its texts name vertices.
  std::vector<bool> are_vertices(const std::vector<std::string_view>& texts) const {
    Wanted wanted;
    for (const std::string_view text : texts) {
      std::string spare;
      try {
        wanted.names.push_back(parse_name({text}, spare));
      } catch (const BadLine&) {
        wanted.names.push_back("");  // which names none
      }
    }
    std::vector<bool> found;
    for (const VertexId id : look_up(graph_, wanted, side_)) found.push_back(id != kNoId);
    return found;
  }

  /// Collective. A name may hold spaces and commas, so the graph decides whether they separate.
  bool lines_are_names() {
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
      hashes_are_names_ |= texts[i].starts_with('#') && found[i];
    }
    if (sample.lines.empty()) return false;
    return 2 * whole_lines > sample.lines.size() ||
           (choose_separator(sample) == kBlanks && whole_lines >= first_words);
  }

  /// Collective. A graph that was read with --names may have a vertex 7.0 beside its 7.
  bool decimals_are_names() {
    const Sample sample = stream_ ? take_sample(*stream_, kMaxTableLineBytes) : Sample{};
    std::vector<std::string_view> texts;
    for (const Row& row : split_rows(sample, table_.layout.separator)) {
      const std::string_view cell = row[table_.layout.keys[key_]];
      if (looks_numeric(cell) && !std::all_of(cell.begin(), cell.end(), is_digit))
        texts.push_back(cell);
    }
    const std::vector<bool> found = are_vertices(texts);
    return std::find(found.begin(), found.end(), true) != found.end();
  }

  /// Collective. A vertex may well be called "source" or "name".
  bool header_is_vertex() const {
    std::vector<std::string_view> heading;
    const std::size_t column = table_.layout.keys[key_];
    if (column < table_.header.size()) heading.emplace_back(table_.header[column]);
    const std::vector<bool> found = are_vertices(heading);
    return !found.empty() && found[0];
  }

  const Graph& graph_;
  std::string name_;
  int side_;
  int key_ = 0;
  bool hashes_are_names_ = false;
  StreamPtr stream_;
  Table table_;
};

/// Numbers the sets in the order of their first rows.
class SetNumbers {
 public:
  void add(std::string_view name) {
    pending_.push_back(name);
    batch_.add('\0', name);
    if (batch_.size() == kBatchNames) flush();
  }

  void flush() {
    table_.number(batch_, numbers_);
    for (std::size_t i = 0; i < numbers_.size(); ++i) {
      const auto number = static_cast<std::size_t>(raw(numbers_[i]));
      while (set_of_number_.size() <= number) set_of_number_.push_back(UINT64_MAX);
      if (set_of_number_[number] == UINT64_MAX) {
        set_of_number_[number] = names.size();
        names.push_back(pending_[i]);
      }
      set_of_row.push_back(set_of_number_[number]);
    }
    pending_ = {};
  }

  NameList names;
  Buffer<std::uint64_t> set_of_row;

 private:
  static constexpr std::size_t kBatchNames = 4096;

  NameTable table_;
  NameTable::Batch batch_;
  NameList pending_;
  Buffer<VertexId> numbers_;
  Buffer<std::uint64_t> set_of_number_;
};

}  // namespace

Buffer<VertexId> find_vertices(const Graph& graph, std::span<const std::string> typed,
                               std::string_view option, int side) {
  Wanted wanted;
  for (std::size_t i = 0; i < typed.size() && graph.comm().is_root(); ++i) {
    if (graph.names() != nullptr) {
      wanted.names.push_back(stored_name(typed[i], fmt::format("{}: ", option)));
    } else if (const std::optional<VertexId> id = try_id(typed[i])) {
      wanted.numbers.push_back(*id);
    } else {
      throw bad_input("{}: vertex {} is not in the graph, whose ids are whole numbers", option,
                      shown(typed[i]));
    }
  }
  Buffer<VertexId> ids;
  append_found(
      graph, wanted, side, [&](std::size_t) { return option; }, ids);
  return ids;
}

Buffer<VertexId> read_vertex_list(const Graph& graph, const std::string& path,
                                  const ListOptions& options) {
  return ListFile(graph, path, options, TableKind::kList).read([](const TableRow&) {});
}

SeedSets read_seed_sets(const Graph& graph, const std::string& path, const ListOptions& options) {
  Communicator& comm = graph.comm();
  SetNumbers numbers;
  Buffer<Weight> weights;
  const Buffer<VertexId> vertices =
      ListFile(graph, path, options, TableKind::kSeedSets).read([&](TableRow& row) {
        weights.push_back(row.has_weight() ? row.weight() : 1);
        numbers.add(row.name(0));
      });
  numbers.flush();
  weights = all_gather<Weight>(comm, weights).records;
  const Buffer<std::uint64_t> set_of_row =
      all_gather<std::uint64_t>(comm, numbers.set_of_row).records;

  SeedSets sets{NameList(all_gather(comm, numbers.names.text()).records),
                {},
                Buffer<VertexId>(vertices.size()),
                Buffer<Weight>(vertices.size())};
  sets.first_member.assign(sets.names.size() + 1, 0);
  for (const std::uint64_t set : set_of_row) ++sets.first_member[set];
  std::partial_sum(sets.first_member.begin(), sets.first_member.end(), sets.first_member.begin());
  for (std::size_t row = vertices.size(); row-- > 0;) {
    const std::uint64_t member = --sets.first_member[set_of_row[row]];
    sets.vertices[member] = vertices[row];
    sets.weights[member] = weights[row];
  }
  for (std::size_t set = 0; set < sets.names.size(); ++set) {
    const Weight sum = std::accumulate(sets.weights.begin() + sets.first_member[set],
                                       sets.weights.begin() + sets.first_member[set + 1], 0.0);
    if (sum == 0 || !std::isfinite(sum)) {
      throw bad_input("{}: the weights of the set {} add up to {}", display_name(path),
                      shown(sets.names[set]), sum);
    }
  }
  return sets;
}

}  // namespace graphbsp
