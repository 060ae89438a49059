// Seed sets, from a table with a row for each member, in a file or in memory, or from a GMT
// file with a line for each set.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/format.hpp"
#include "src/io/bytes/decompress.hpp"
#include "src/io/lists/list_file.hpp"
#include "src/io/lists/share.hpp"
#include "src/io/names/name_table.hpp"

namespace graphbsp {
namespace {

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

/// An entry for each listed member. Only rank 0 has the sets and the weights.
struct Members {
  NameList set_names;
  Buffer<std::uint64_t> set_of_row;
  Buffer<Weight> weights;
  Buffer<VertexId> vertices;
};

/// Among a set's weights, an empty cell is no more a 1 than it is among those of edges.
void read_member_rows(ListFile& file, SetNumbers& numbers, Members& members) {
  std::map<std::string, std::uint64_t> first_empty;  // by set, the line
  Buffer<bool> has_weight;
  members.vertices = file.read_table(TableKind::kSeedSets, [&](TableRow& row, std::uint64_t line) {
    has_weight.push_back(row.has_weight());
    members.weights.push_back(row.has_weight() ? row.weight() : 1);
    numbers.add(row.name(0));
    if (row.has_empty_weight()) first_empty.emplace(row.name(0), line);
  });
  numbers.flush();
  for (std::size_t row = 0; row < has_weight.size() && !first_empty.empty(); ++row) {
    if (!has_weight[row]) continue;
    const auto empty = first_empty.find(std::string(numbers.names[numbers.set_of_row[row]]));
    if (empty == first_empty.end()) continue;
    throw error_at(file.name(), empty->second,
                   fmt::format("the weight is missing, and other members of the set {} have one",
                               shown(empty->first)));
  }
}

/// `name TAB description TAB member TAB member...`. Members have no weights, so each counts once.
void read_gmt(ListFile& file, SetNumbers& numbers, Members& members) {
  std::set<std::string> sets;
  const auto take_set = [&](std::string_view text, std::uint64_t line, ListedVertices& vertices) {
    const std::string_view content = content_of(text);
    if (content.empty() || (is_comment(content) && !content.contains('\t'))) return;
    Fields fields(without_mark(text), '\t');
    Field field;
    std::string spare;
    fields.next(field);
    const std::string set(parse_name(field, spare));
    if (!sets.insert(set).second) throw BadLine("the set {} is listed twice", shown(set));
    fields.next(field);
    std::set<std::string> seen;
    while (fields.next(field)) {
      if (field.text.empty()) continue;
      const auto [member, is_new] = seen.emplace(parse_name(field, spare));
      if (!is_new) continue;
      vertices.add(*member, line);
      members.weights.push_back(1);
      numbers.add(set);
    }
    fields.require_closed_quotes();
    if (seen.empty()) {
      throw BadLine("{} is not a set in GMT: a name, a description and members, between tabs",
                    shown(content));
    }
  };
  members.vertices = file.read_lines({}, "members", take_set);
}

Members members_in_file(const Graph& graph, const std::string& path, const ListOptions& options) {
  ListFile file(graph, path, options);
  SetNumbers numbers;
  Members members;
  ending_of(path) == ".gmt" ? read_gmt(file, numbers, members)
                            : read_member_rows(file, numbers, members);
  numbers.flush();
  members.set_names = std::move(numbers.names);
  members.set_of_row = std::move(numbers.set_of_row);
  return members;
}

Members members_in_table(const Graph& graph, const MemoryTable& table, const std::string& name,
                         const ListOptions& options) {
  Members members;
  members.vertices = look_up_column(graph, table.columns.at(1), name, "members", options);
  if (!graph.comm().is_root()) return members;
  const MemoryColumn& sets = table.columns[0];
  if (!sets.names || sets.rows != members.vertices.size()) {
    throw bad_input("{}: the first column must name each member's set", name);
  }
  for (const std::string& set : *sets.names)
    members.set_names.push_back(stored_name(set, name + ": "));
  std::vector<bool> has_member(sets.names->size());
  std::string spare;
  for (std::size_t row = 0; row < sets.rows; ++row) {
    const std::uint64_t set = sets.place(row);
    if (set >= has_member.size()) throw bad_input("{}, row {}: the set is missing", name, row + 1);
    has_member[set] = true;
    members.set_of_row.push_back(set);
    try {
      members.weights.push_back(
          table.columns.size() > 2 ? parse_weight(table.columns[2].text(row, spare)) : 1);
    } catch (const BadLine& problem) {
      throw bad_input("{}, the set {}: {}", name, shown(members.set_names[set]), problem.what());
    }
  }
  const std::size_t empty =
      std::find(has_member.begin(), has_member.end(), false) - has_member.begin();
  if (empty < has_member.size() && options.missing != Missing::kSkip) {
    throw bad_input("{}: the set {} is empty", name, shown(members.set_names[empty]));
  }
  return members;
}

SeedSets read_sets(const Graph& graph, const std::string& path, const ListOptions& options) {
  Communicator& comm = graph.comm();
  const MemoryTable* const table = find_table(path);
  const Members members = table != nullptr ? members_in_table(graph, *table, path, options)
                                           : members_in_file(graph, path, options);
  const NameList names(all_gather(comm, members.set_names.text()).records);
  const Buffer<Weight> weights = all_gather<Weight>(comm, members.weights).records;
  const Buffer<std::uint64_t> set_of_row =
      all_gather<std::uint64_t>(comm, members.set_of_row).records;

  Buffer<std::uint64_t> next(names.size(), 0);  // first each set's size, then its next free place
  for (std::size_t row = 0; row < weights.size(); ++row) {
    next[set_of_row[row]] += members.vertices[row] != kNoId ? 1 : 0;
  }
  SeedSets sets{{}, Buffer<std::uint64_t>(1, 0), {}, {}};
  for (std::size_t set = 0; set < names.size(); ++set) {
    if (next[set] == 0) continue;
    sets.names.push_back(names[set]);
    const std::uint64_t first = sets.first_member.back();
    sets.first_member.push_back(first + std::exchange(next[set], first));
  }
  sets.vertices.resize(sets.first_member.back());
  sets.weights.resize(sets.first_member.back());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (members.vertices[row] == kNoId) continue;
    const std::uint64_t place = next[set_of_row[row]]++;
    sets.vertices[place] = members.vertices[row];
    sets.weights[place] = weights[row];
  }
  for (std::size_t set = 0; set < sets.names.size(); ++set) {
    const Weight sum = std::accumulate(sets.weights.begin() + sets.first_member[set],
                                       sets.weights.begin() + sets.first_member[set + 1], 0.0);
    if (sum == 0 || !std::isfinite(sum)) {
      throw bad_input("{}: the weights of the set {} add up to {}", display_name(path),
                      shown(sets.names[set]), sum);
    }
  }
  if (sets.names.size() < names.size()) {
    options.note(fmt::format("{}: no row for {} with no member in the graph", display_name(path),
                             counted(names.size() - sets.names.size(), "set")));
  }
  return sets;
}

}  // namespace

SeedSets read_seed_sets(const Graph& graph, const std::string& path, const ListOptions& options) {
  Communicator& team = graph.comm();
  SeedSets sets = team.in_first_team() ? read_sets(graph, path, options) : SeedSets{};
  Buffer<char> names(sets.names.text());
  share_with_teams(team, names);
  sets.names = NameList(std::move(names));
  share_with_teams(team, sets.first_member);
  share_with_teams(team, sets.vertices);
  share_with_teams(team, sets.weights);
  return sets;
}

}  // namespace graphbsp
