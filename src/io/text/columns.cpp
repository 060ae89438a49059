// Which columns of a table hold the vertices and the weight.
#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <map>

#include "src/io/text/grid.hpp"

namespace graphbsp {
namespace {

/// Passes over the row names that pandas and R put in front.
std::size_t first_column(const Grid& grid) {
  std::size_t first = 0;
  for (; grid.header && first + grid.key_count() < grid.width; ++first) {
    const Row& header = *grid.header;
    const bool unheaded = header[first].empty() && !header[first + 1].empty();
    const bool index = header[first] == "index" && Cells(grid.body, first).never_repeat();
    if (!unheaded && !index && !header[first].starts_with("Unnamed: 0")) break;
  }
  return first;
}

std::size_t asked_column(const Grid& grid, const std::string& entry) {
  if (const auto column = numbered_column(entry)) return *column;
  if (const auto column = grid.header ? column_headed(*grid.header, entry) : std::nullopt)
    return *column;
  throw grid.ask(fmt::format("--columns: the table has no column {}", shown(entry)),
                 {{"", "Name the columns by their headings, or by number from 1"}});
}

bool heads_no_end(Heading heading) { return heading > Heading::kId && heading < Heading::kUnknown; }

/// Offers those of the pairs that no heading rules out.
Error ask_for_ends(const Grid& grid, std::string_view reason, const std::vector<Ends>& pairs) {
  std::vector<Answer> answers;
  const Row& row = grid.rows.back();
  for (const auto [from, to] : pairs) {
    if (heads_no_end(grid.heading(from)) || heads_no_end(grid.heading(to))) continue;
    answers.push_back(
        {fmt::format("--columns {},{}", from + 1, to + 1),
         fmt::format("if an edge leads from {} to {}", shown(row[from]), shown(row[to]))});
  }
  answers.push_back({"", "If other columns hold the ends, --columns SRC,DST names them"});
  return grid.ask(fmt::format("it is not clear which two columns are the ends, as {}", reason),
                  answers);
}

/// As in `Ann Lee party1`: each of several values in the first column comes in many rows, and
/// always with the same value in the second, which the first never has.
bool second_describes_first(const Grid& grid, std::size_t first) {
  std::map<std::string_view, std::string_view> partners;
  for (const Row& row : grid.body) {
    if (partners.emplace(row[first], row[first + 1]).first->second != row[first + 1]) return false;
  }
  const Cells second(grid.body, first + 1);
  return grid.body.size() >= std::max(kRowsBeyondChance, 2 * partners.size()) &&
         2 * second.distinct.size() > partners.size() + 1 &&
         second.shared_with(Cells(grid.body, first)) == 0;
}

/// The two ends of an edge: the columns whose headings say so, else the first two. Throws a
/// question if the first two look like something else, such as row numbers or the edge's type.
Ends choose_ends(const Grid& grid, std::size_t first) {
  const Ends usual{first, first + 1};
  if (const std::optional<Ends> headed = grid.header ? headed_ends(*grid.header) : std::nullopt) {
    const auto is_rival = [&](std::size_t column) {
      const Heading heading = grid.heading(column);
      return !std::ranges::contains(*headed, column) && heading > Heading::kTarget &&
             heading != Heading::kId && !heads_no_end(heading);
    };
    if (std::ranges::none_of(usual, is_rival)) return *headed;
    throw ask_for_ends(grid, "the headings name others than the first two", {*headed, usual});
  }
  check_shape(grid, first);
  if (first > 0 && grid.width == first + 2 && is_quantity(grid.heading(first + 1))) {
    throw ask_for_ends(grid, "one is headed " + shown((*grid.header)[first + 1]),
                       {{first - 1, first}});
  }
  if (grid.width < first + 3 || grid.rows.back()[first + 2].starts_with('{')) return usual;

  const Cells one(grid.body, first);
  const Cells two(grid.body, first + 1);
  const Cells three(grid.body, first + 2);
  const auto without = [&](std::size_t suspect) -> std::vector<Ends> {
    const bool alike = (suspect == first ? two : one).are_numbers() == three.are_numbers();
    if (!alike && !grid.request.bipartite) return {usual};
    return {{suspect == first ? first + 1 : first, first + 2}, usual};
  };
  const bool third_is_quantity = is_quantity(grid.heading(first + 2));
  for (const std::size_t column : usual) {
    const bool row_id =
        column == first && grid.heading(first) == Heading::kId && !third_is_quantity;
    if (!row_id && !heads_no_end(grid.heading(column))) continue;
    throw ask_for_ends(grid, "one is headed " + shown((*grid.header)[column]), without(column));
  }
  if (one.are_numbers() != two.are_numbers() && !grid.request.bipartite) {
    throw ask_for_ends(grid, "one of the first two holds numbers and the other words",
                       without(one.are_numbers() == three.are_numbers() ? first + 1 : first));
  }
  const bool arrows = grid.rows.back()[first + 1].find_first_not_of("<->=") == std::string::npos;
  if (arrows || (three.words > 0 && one.shared_with(three) > 0 &&
                 two.shared_with(one) + two.shared_with(three) == 0)) {
    throw ask_for_ends(grid, "the second looks like the kind of an edge", without(first + 1));
  }
  if (!one.are_numbers() && three.words > 0 && second_describes_first(grid, first)) {
    throw grid.ask(
        "the second column only repeats what the first says",
        {{fmt::format("--columns {},{}", first + 1, first + 2),
          "if they are the ends all the same"},
         {"",
          "Else name the ends with --columns SRC,DST, or put quotes around names with spaces"}});
  }
  const bool plain_triple =
      !grid.header && grid.width == 3 && one.are_numbers() && three.words == 0;
  if (plain_triple || third_is_quantity || grid.body.size() < kRowsBeyondChance ||
      !one.never_repeat())
    return usual;
  const auto id_in = [&](const Row& row) { return raw(try_id(row[first]).value_or(kNoId)); };
  const bool counts_rows =
      id_in(grid.body.back()) - id_in(grid.body[0]) == std::ssize(grid.body) - 1;
  if (2 * two.shared_with(three) > three.distinct.size() ||
      (counts_rows && three.are_numbers() == two.are_numbers())) {
    throw ask_for_ends(grid, "the first may just number the rows", without(first));
  }
  return usual;
}

/// `source vertex`, unless the headings, held against the graph's, say otherwise.
Ends choose_pair_columns(const Grid& grid, std::size_t first) {
  if (!grid.header) return choose_ends(grid, first);
  const std::vector<std::string>& wanted = grid.graph_headings;
  if (!wanted.empty() && wanted[0] != wanted[1]) {
    const auto source = column_headed(*grid.header, wanted[0]);
    const auto vertex = column_headed(*grid.header, wanted[1]);
    if (source && vertex) return {*source, *vertex};
  }
  const Ends ends = choose_ends(grid, first);
  const auto fits = [&](std::size_t column, int role) {
    const Heading heading = grid.heading(column);
    if (heading <= Heading::kTarget)
      return heading == (role == 0 ? Heading::kSource : Heading::kTarget);
    return !wanted.empty() &&
           (boost::iequals((*grid.header)[column], wanted[role]) ||
            (heading <= Heading::kItem && heading == classify_heading(wanted[role])));
  };
  if (fits(ends[0], 0) || fits(ends[1], 1)) return ends;
  if (fits(ends[0], 1) || fits(ends[1], 0)) return {ends[1], ends[0]};
  if (grid.heading(ends[0]) != Heading::kItem && grid.heading(ends[1]) != Heading::kUser)
    return ends;
  throw grid.ask("it is not clear which column holds the sources", {});
}

/// A list's vertices are its first column. But that may hold positions or row numbers, so ask if a
/// later column of numbers has a heading that fits vertices better.
Ends choose_list_column(const Grid& grid, std::size_t first) {
  const Row& row = grid.rows.back();
  if (grid.rows.size() == 1 && row.cells.size() > 1 &&
      looks_numeric(row[0]) == looks_numeric(row[1])) {
    throw grid.ask("this looks like several vertices", {{"", "Put each on a line of its own"}});
  }
  // Names to add cannot be tried on the graph, so a wrong column or a cut name would go unnoticed.
  const bool unchecked = !grid.request.is_vertex && grid.request.ids == IdKind::kNames;
  const auto is_cut = [&](const Row& other) {
    const bool differs = grid.header ? other.width > grid.header->width : other.width != row.width;
    return differs && !other.line->text.starts_with('"');
  };
  if (unchecked && grid.separator != '\t' && std::ranges::any_of(grid.body, is_cut)) {
    throw grid.ask("the rows differ in length",
                   {{"", "Put quotes around a name that holds " +
                             std::string(separator_name(grid.separator))}});
  }
  for (std::size_t column = first + 1;
       column < row.cells.size() && grid.heading(first) >= Heading::kId; ++column) {
    const bool better = grid.heading(column) < std::min(grid.heading(first), Heading::kWeight);
    if (!better || !try_id(row[first]) || !(try_id(row[column]) || unchecked)) continue;
    throw grid.ask("it is not clear which column holds the vertices",
                   {{"", "The vertices must come first, under a heading such as `vertex`"}});
  }
  return {first, kNoColumn};
}

/// The set and the member: the first two columns that are no weights.
Ends choose_seed_columns(const Grid& grid, std::size_t first) {
  check_shape(grid, first);
  if (!grid.header) return {0, 1};
  std::vector<std::size_t> others;
  for (std::size_t column = first; column < grid.header->cells.size(); ++column) {
    if (!is_weight(grid.heading(column))) others.push_back(column);
  }
  if (others.size() < 2)
    throw grid.ask("the column of the sets is missing", {{"", "Write rows `set vertex [weight]`"}});
  const auto names_sets = [&](int i) { return heads_sets((*grid.header)[others[i]]); };
  if (names_sets(1) && !names_sets(0)) return {others[1], others[0]};
  if (!names_sets(0) && grid.heading(others[0]) <= Heading::kId &&
      heads_groups((*grid.header)[others[1]])) {
    throw grid.ask("it is not clear which column names the sets", {{"", "Head that one `set`"}});
  }
  return {others[0], others[1]};
}

/// The column headed as a weight, else the only further one of numbers.
void choose_weight(const Grid& grid, std::size_t first, const Ends& ends, Table& table) {
  std::size_t width = grid.header ? grid.header->cells.size() : 0;
  for (const Row& row : grid.body) width = std::max(width, row.cells.size());
  std::vector<std::size_t> found;
  bool words = false;
  for (std::size_t column = first; column < width; ++column) {
    const Heading heading = grid.heading(column);
    const Cells cells(grid.body, column);
    const bool is_third = column == first + 2 && width == first + 3 && grid.has_edges();
    const bool may_weigh =
        is_weight(heading) || (column > ends[0] && (heading == Heading::kUnknown || is_third));
    if (column == ends[0] || column == ends[1] || heading == Heading::kTime) continue;
    if (cells.are_bare_attributes()) {
      table.layout.bare_attributes = grid.request.weights != WeightUse::kIgnored;
      continue;
    }
    const bool of_words =
        cells.numbers == 0 && cells.words > 0 && !cells.distinct.begin()->starts_with('{');
    words |= of_words;
    if (is_weight(heading) || (may_weigh && !of_words)) found.push_back(column);
  }
  const auto prefer = [&](auto&& test) {
    if (std::ranges::any_of(found, test)) std::erase_if(found, std::not_fn(test));
  };
  prefer([&](std::size_t column) { return is_weight(grid.heading(column)); });
  prefer([&](std::size_t column) { return grid.heading(column) == Heading::kWeight; });
  prefer([&](std::size_t column) {
    return grid.header && boost::iequals((*grid.header)[column], "weight");
  });
  const auto holds_codes = [&](std::size_t column) {
    return grid.header && heads_codes((*grid.header)[column]);
  };
  // Seed sets have no option that asks for weights, so there such a column is passed over.
  if (!grid.has_edges()) std::erase_if(found, holds_codes);
  const bool certain = found.size() == 1 && !holds_codes(found[0]);
  if (certain) table.weight_column = found[0];
  // Where no single column is the weight, --columns names only the ends, and some column holds
  // words, assume no weights rather than ask. Still ask if a header offers several candidates.
  const bool declined = words && !grid.asked.empty() && (found.empty() || !grid.header);
  if (certain || declined || (found.empty() && (!words || !grid.has_edges()))) return;
  if (!grid.has_edges())
    throw grid.ask("it is not clear which column weighs the members",
                   {{"", "Head that one `weight`"}});
  std::vector<Answer> answers;
  answers.reserve(found.size() + 1);
  for (const std::size_t column : found) {
    answers.push_back({fmt::format("--columns {},{},{}", ends[0] + 1, ends[1] + 1, column + 1),
                       "if it is " + describe_column(table, column)});
  }
  answers.push_back({"", "If there is none, leave out --weighted, or count hops with bfs"});
  table.weight_question = grid.ask(found.empty() ? "a column of words is no weight"
                                                 : "it is not clear which column is the weight",
                                   answers)
                              .what();
}

/// A later part has the first one's columns: by heading, or by place if it has no header.
Ends follow_first_part(const Grid& grid, const Table& first, Table& table) {
  const auto place_of = [&](std::size_t column) {
    return grid.header && column < first.header.size()
               ? column_headed(*grid.header, first.header[column])
               : column;
  };
  const auto source = place_of(first.layout.keys[0]);
  const auto target = place_of(first.layout.keys[1]);
  if (!source || !target || (grid.header && first.header.empty() && first.held)) {
    throw grid.ask(fmt::format("its headings differ from those of {}", first.file),
                   {{"", "Give --graph only the files of edges, with the same headings"}});
  }
  table.weight_column = first.weight_column ? place_of(*first.weight_column) : std::nullopt;
  return {*source, *target};
}

}  // namespace

void choose_columns(const Grid& grid, Table& table) {
  const TableRequest& request = grid.request;
  const std::size_t first = first_column(grid);
  const std::optional<Ends> headed = grid.header ? headed_ends(*grid.header) : std::nullopt;
  table.ends_are_headed = headed.has_value();
  // A later part normally follows the first one's columns. But if its own headings name the source
  // and the target, it can do without: one part may say `from,to` and another `source,target`.
  const Table* const earlier = request.first_part;
  const bool clear = earlier == nullptr ||
                     (headed && grid.heading((*headed)[0]) == Heading::kSource &&
                      (earlier->ends_are_headed || (earlier->header.empty() && !earlier->held)));
  Ends ends{};
  if (!clear) {
    ends = follow_first_part(grid, *earlier, table);
  } else if (!grid.asked.empty()) {
    ends = {asked_column(grid, grid.asked[0]), asked_column(grid, grid.asked[1])};
  } else if (grid.has_edges()) {
    ends = request.kind == TableKind::kPairs ? choose_pair_columns(grid, first)
                                             : choose_ends(grid, first);
  } else {
    ends =
        grid.key_count() == 1 ? choose_list_column(grid, first) : choose_seed_columns(grid, first);
  }
  table.layout.keys = {static_cast<std::uint32_t>(ends[0]), static_cast<std::uint32_t>(ends[1])};
  if (grid.key_count() == 1 || (!clear && (table.weight_column || !earlier->header.empty())))
    return;
  if (grid.asked.size() == 3) {
    table.weight_column = asked_column(grid, grid.asked[2]);
  } else if (grid.has_edges() ? request.third_is_weight && grid.width > 2 : !grid.header) {
    table.weight_column = 2;
  } else {
    choose_weight(grid, first, ends, table);
  }
  if (ends[0] == ends[1] || table.weight_column == ends[0] || table.weight_column == ends[1]) {
    throw bad_input("--columns names one column of {} twice", table.file);
  }
}

}  // namespace graphbsp
