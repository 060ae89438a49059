// Pairs of a source and a vertex. Such a table can be as large as the graph, so the graph's own
// reader takes it in, on all ranks and threads, and each distinct name is looked up once.
#include "src/io/lists/pairs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/format.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/sort.hpp"
#include "graphbsp/io/memory_table.hpp"
#include "src/io/lists/look_up.hpp"
#include "src/io/names/order_names.hpp"
#include "src/io/read/share_out.hpp"
#include "src/io/text/headings.hpp"

namespace graphbsp {
namespace {

/// Names or pairs that a rank looks up in one exchange.
constexpr std::size_t kRoundEntries = 1 << 16;

/// Turns the ids or names in the table into internal numbers, or sets' indexes.
class Resolver {
 public:
  Resolver(const Graph& graph, const std::string& file, const PairColumns& columns,
           const ListOptions& options)
      : graph_(graph), file_(file), columns_(columns), sides_{options.side, columns.vertex_side} {
    const NameList* const sets = columns.set_names;
    for (std::size_t set = 0; sets != nullptr && set < sets->size(); ++set) {
      set_numbers_[(*sets)[set]] = static_cast<VertexNumber>(set);
    }
  }

  /// Collective. After this, `resolve` takes the table's provisional numbers.
  void learn(const NameTable& table) {
    by_name_.assign(table.number_limit(), kNoNumber);
    for (std::size_t part = 0; part < NameTable::kParts; ++part) {
      for (const int column : {0, 1}) {
        NameList names;
        Buffer<std::size_t> places;
        table.for_each(part, [&](std::size_t place, std::string_view name) {
          if (name[0] != side_prefix(column)) return;
          names.push_back(name.substr(1));
          places.push_back(place);
        });
        const Buffer<VertexNumber> numbers = find(names, column);
        for (std::size_t i = 0; i < numbers.size(); ++i) {
          by_name_[places[i]] = numbers[i];
          if (numbers[i] == kNoNumber) remember(shown_vertex(graph_, names[i]));
        }
      }
    }
    named_ = true;
  }

  /// Collective.
  bool knows_either(const std::array<std::string, 2>& pair) const {
    bool known = false;
    for (const int column : {0, 1}) {
      NameList name;
      name.push_back(pair[column]);
      known |= find(name, column)[0] != kNoNumber;
    }
    return known;
  }

  /// Collective. kNoNumber for what the graph lacks.
  Buffer<VertexNumber> resolve(std::span<const VertexId> ends) {
    Buffer<VertexNumber> numbers = named_ ? Buffer<VertexNumber>(ends.size()) : numbers_of(ends);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (named_) {
        numbers[i] = by_name_[raw(ends[i])];
      } else if (numbers[i] == kNoNumber) {
        remember(std::to_string(raw(ends[i])));
      }
    }
    return numbers;
  }

  /// Collective. The first few in byte order, which are the same on any number of ranks.
  std::vector<std::string> absent_examples() {
    NameList mine;
    for (const std::string& example : absent_) mine.push_back(example);
    const NameList all(all_gather(graph_.comm(), mine.text()).records);
    for (std::size_t i = 0; i < all.size(); ++i) remember(std::string(all[i]));
    return {absent_.begin(), absent_.end()};
  }

 private:
  void remember(std::string example) {
    absent_.insert(std::move(example));
    if (absent_.size() > Absences::kExamples) absent_.erase(std::prev(absent_.end()));
  }

  Buffer<VertexNumber> numbers_of(std::span<const VertexId> ids) const {
    return ask_owners(
        graph_.comm(), ids, [&](VertexId id) { return graph_.placement().owner(id); },
        [&](VertexId id) {
          const std::optional<Vertex> slot = id == kNoId ? std::nullopt : graph_.find(id);
          return slot ? graph_.number(*slot) : kNoNumber;
        });
  }

  Buffer<VertexNumber> find(const NameList& names, int column) const {
    if (column == 0 && columns_.set_names != nullptr) {
      Buffer<VertexNumber> numbers(names.size());
      for (std::size_t i = 0; i < names.size(); ++i) {
        const auto set = set_numbers_.find(names[i]);
        numbers[i] = set == set_numbers_.end() ? kNoNumber : set->second;
      }
      return numbers;
    }
    const Buffer<VertexId> ids = look_up(graph_, names, sides_[column]);
    const std::size_t twice = std::find(ids.begin(), ids.end(), kOnBothSides) - ids.begin();
    if (twice < ids.size()) {
      throw bad_input("{}: both sides of the graph have a vertex {}: add --only-side 0 or 1", file_,
                      shown(names[twice]));
    }
    return numbers_of(ids);
  }

  const Graph& graph_;
  const std::string& file_;
  const PairColumns& columns_;
  std::array<int, 2> sides_;
  std::unordered_map<std::string_view, VertexNumber> set_numbers_;
  bool named_ = false;
  Buffer<VertexNumber> by_name_;
  std::set<std::string> absent_;
};

/// Collective. Empties the log, and sends each pair to the owner of its vertex.
Buffer<std::uint64_t> deal_out(const Graph& graph, EdgeLog& log, Resolver& resolver,
                               Absences& absences) {
  Communicator& comm = graph.comm();
  Buffer<std::uint64_t> pairs;
  Outbox<std::uint64_t> outbox(comm);
  EdgeLog::Batch batch;
  Buffer<VertexId> ends;
  for (std::size_t next = 0; comm.any(next < log.batch_count()); ends.clear()) {
    while (next < log.batch_count() && ends.size() < 2 * kRoundEntries) {
      log.take(next++, batch);
      for (const Edge& edge : batch.edges) ends.append(std::array{edge.source, edge.target});
    }
    const Buffer<VertexNumber> numbers = resolver.resolve(ends);
    const std::span<Buffer<std::uint64_t>> lists = outbox.lists();
    for (std::size_t i = 0; i < numbers.size(); i += 2) {
      const VertexNumber source = numbers[i];
      const VertexNumber vertex = numbers[i + 1];
      if (source == kNoNumber || vertex == kNoNumber) {
        ++absences.absent;
      } else {
        lists[graph.placement().owner(vertex)].push_back(std::uint64_t{raw(source)} << 32 |
                                                         raw(vertex));
      }
    }
    absences.listed += numbers.size() / 2;
    exchange(comm, outbox, [&](int, std::span<const std::uint64_t> mine) { pairs.append(mine); });
  }
  sort_keys(pairs);
  pairs.truncate(std::unique(pairs.begin(), pairs.end()));
  pairs.shrink_to_fit();
  return pairs;
}

/// As --columns: the graph's headings of the sides that the sources and the vertices are on.
std::string columns_to_match(const Graph& graph, const PairColumns& columns, int source_side) {
  const SampleLine no_line{};
  const Row headings = split_row(no_line, columns.graph_columns, ',');
  const Heading first = classify_heading(headings[0]);
  const bool bipartite = graph.names() != nullptr && graph.names()->bipartite();
  // Some headings cannot be matched. In the pairs, `source` means the job's source, not an edge's.
  // And unless the graph is bipartite, a source may come from either of its columns.
  if (!is_word(headings[0]) || !is_word(headings[1]) || first <= Heading::kTarget ||
      (!bipartite && first == Heading::kItem)) {
    return "";
  }
  const auto quoted = [&](int side) { return fmt::format("\"{}\"", headings[side]); };
  return fmt::format("{},{}", columns.set_names != nullptr ? "set" : quoted(source_side),
                     quoted(columns.vertex_side));
}

Buffer<std::uint64_t> read_on_team(const Graph& graph, const std::string& path,
                                   const PairColumns& columns, const ListOptions& options) {
  Communicator& comm = graph.comm();
  const std::string file = display_name(path);
  // As in a bipartite graph, each column has names of its own.
  const GraphOptions as_graph{
      .files = {path},
      .columns = columns_to_match(graph, columns, options.side),
      .encoding = options.encoding,
      .bipartite = graph.names() != nullptr || columns.set_names != nullptr};
  InputPlan input = plan_input(comm, as_graph, TableKind::kPairs);
  // Sets may be named 1 and 1.0, and `look_up` knows what 7.0 stands for.
  for (FilePlan& plan : input.files) plan.table.as_typed = true;
  input.graph.bipartite = input.graph.names;
  EdgeLog log;
  Resolver resolver(graph, file, columns, options);
  {
    NameTable names;
    PieceParser parser(input, log, input.graph.names ? &names : nullptr, false);
    parse_files(comm, input, as_graph, parser, {});
    // A first row in doubt is a pair if the graph has its names, and else has no effect.
    if (input.graph.has_held_row && resolver.knows_either(input.held.names)) {
      input.summary = input.held.summary_if_edge;
      if (comm.is_root()) parser.sink().add(input.held.names[0], input.held.names[1], 1);
    }
    parser.flush();
    if (input.graph.names) resolver.learn(names);
  }
  Absences absences;
  Buffer<std::uint64_t> pairs = deal_out(graph, log, resolver, absences);
  absences.listed = comm.sum(absences.listed);
  // An empty file is more likely a mistake than a program's empty table is.
  if (absences.listed == 0 && find_table(path) == nullptr)
    throw bad_input("{} lists no pair", file);
  absences.absent = comm.sum(absences.absent);
  absences.examples = resolver.absent_examples();
  if (absences.absent > 0) {
    absences.first = fmt::format("{}: {} is not in the graph{}", file, absences.examples[0],
                                 columns.set_names != nullptr ? ", or is no seed set" : "");
  }
  options.note(fmt::format("{}: {}; {}", file, counted(absences.listed, "pair"),
                           fmt::join(input.summary, "; ")));
  absences.settle(file, "pairs", options);
  return pairs;
}

/// Collective for all teams: the first team's pairs go to their owners on each of the others.
void share_pairs(const Graph& graph, Buffer<std::uint64_t>& pairs) {
  Communicator& all = graph.comm().all_teams();
  if (all.teams().size() == 1) return;
  const bool sends = graph.comm().in_first_team();
  const std::size_t held = pairs.size();
  const std::size_t slice = kRoundEntries / all.teams().end(0) + 1;
  for (std::size_t done = 0; all.any(done < held); done = std::min(held, done + slice)) {
    const Inbox<std::uint64_t> round =
        all_gather<std::uint64_t>(all, pairs.span().subspan(done, std::min(slice, held - done)));
    for (const std::uint64_t pair : round.records) {
      if (!sends && graph.owns(static_cast<VertexNumber>(pair))) pairs.push_back(pair);
    }
  }
  if (!sends) sort_keys(pairs);
}

}  // namespace

// They come from the summary, as that is all that a prepared graph keeps of them.
std::string headings_of_ends(const InputReport& graph) {
  for (const std::string_view line : graph.summary) {
    const std::size_t middle = line.find("'), target in column ");
    if (!line.starts_with("columns: ") || !line.ends_with("')") || middle == line.npos) continue;
    const auto heading_in = [](std::string_view part) { return part.substr(part.find("('") + 2); };
    return fmt::format(R"("{}","{}")", heading_in(line.substr(0, middle)),
                       heading_in(line.substr(middle, line.size() - middle - 2)));
  }
  return "";
}

Footprint pairs_footprint(const GraphShare& share, std::uint64_t pairs) {
  if (pairs == 0) return {};
  // Owners of popular vertices get more than an even share.
  const std::uint64_t mine = std::min(pairs, pairs / share.ranks * 3 / 2 + 1);
  // A name has a slot in a table that doubles, an index and a number.
  constexpr std::uint64_t kBytesBesideName = 32;
  const std::uint64_t names = share.name_bytes == 0 ? 0 : std::min(2 * mine, share.graph.vertices);
  const std::uint64_t name_bytes = share.name_bytes / share.graph.vertices + kBytesBesideName;
  const std::uint64_t readers = 2 * kMiB * thread_count() + 64 * kRoundEntries;
  const std::uint64_t held = mine * sizeof(std::uint64_t);
  // The log of the rows shrinks as the pairs grow, so it counts only where it is the larger. Their
  // array grows by halves, and that room later holds a window's copy of its vertices.
  return {.fixed_bytes = held,
          .sort_bytes = share.wide_ids ? held : 0,
          .temporary_bytes = names * name_bytes + readers,
          .reserve_bytes = held / 2};
}

Buffer<std::uint64_t> read_pairs(const Graph& graph, const std::string& path,
                                 const PairColumns& columns, const ListOptions& options) {
  Buffer<std::uint64_t> pairs;
  // One team reads for all, as the file may be a pipe.
  if (graph.comm().in_first_team()) pairs = read_on_team(graph, path, columns, options);
  share_pairs(graph, pairs);
  return pairs;
}

}  // namespace graphbsp
