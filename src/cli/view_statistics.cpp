// Where a run's time went, by superstep and by rank.
#include <algorithm>
#include <numeric>

#include "graphbsp/core/format.hpp"
#include "graphbsp/core/memory.hpp"
#include "graphbsp/core/parallel.hpp"
#include "src/cli/table.hpp"
#include "src/cli/views.hpp"
#include "src/run/teams.hpp"

namespace graphbsp {
namespace {

/// Some consecutive entries of the statistics whose names begin with `prefix`.
struct Span {
  double sum(const std::string& name) const {
    const std::vector<double> values = result.list<double>(prefix + name);
    return end > values.size() ? 0 : std::reduce(values.begin() + begin, values.begin() + end);
  }
  std::string milliseconds(const std::string& name) const {
    return fmt::format("{:.2f}", 1e3 * sum(name));
  }
  std::string bytes(const std::string& name) const {
    return format_bytes(static_cast<std::uint64_t>(sum(name)));
  }
  std::string count(const std::string& name) const {
    return format_count(static_cast<std::uint64_t>(sum(name)));
  }

  const StoredResult& result;
  std::string prefix;
  std::size_t begin;
  std::size_t end;
};

std::string supersteps(const StoredResult& result, std::uint64_t max_rows) {
  const std::vector<double> imbalance = result.list<double>("step_imbalance");
  const std::size_t spans = imbalance.size();
  PrintedTable table({"superstep", "compute ms", "exchange ms", "wait ms", "sent", "imbalance"});
  const auto add = [&](const std::string& name, const Span& span) {
    double slowest = 0;
    for (std::size_t i = span.begin; i < span.end; ++i) {
      slowest += imbalance[i] * Span{result, "step_", i, i + 1}.sum("compute");
    }
    table.add({name, span.milliseconds("compute"), span.milliseconds("exchange"),
               span.milliseconds("wait"), span.bytes("bytes_sent"),
               fmt::format("{:.2f}", slowest > 0 ? slowest / span.sum("compute") : 1)});
  };
  const Span all{result, "step_", 0, spans};
  double done = result.number("supersteps") - all.sum("count");  // before a resume
  const std::size_t rows = std::min(spans, max_rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const Span span{result, "step_", share_begin(spans, row, rows),
                    share_begin(spans, row + 1, rows)};
    const double count = span.sum("count");
    add(count == 1 ? fmt::format("{}", done + 1) : fmt::format("{}-{}", done + 1, done + count),
        span);
    done += count;
  }
  add("all", all);
  return "\nTimes are means over the ranks; imbalance is the slowest rank's compute over that.\n" +
         table.text();
}

std::string ranks(const StoredResult& result, std::uint64_t max_rows) {
  const std::vector<double> compute = result.list<double>("rank_compute");
  std::vector<std::size_t> order(compute.size());
  std::iota(order.begin(), order.end(), 0);
  const bool cut = order.size() > max_rows;
  if (cut) {
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t r) { return compute[r]; });
    order.resize(max_rows);
  }
  PrintedTable table(
      {"rank", "vertices", "edges", "compute ms", "exchange ms", "wait ms", "sent", "peak"});
  for (const std::size_t rank : order) {
    const Span one{result, "rank_", rank, rank + 1};
    table.add({std::to_string(rank), one.count("vertices"), one.count("edges"),
               one.milliseconds("compute"), one.milliseconds("exchange"), one.milliseconds("wait"),
               one.bytes("bytes_sent"), one.bytes("peak_bytes")});
  }
  return (cut ? "\nThe slowest ranks:\n" : "\n") + table.text();
}

/// For a job that can run in teams.
std::string teams(const StoredResult& result, std::uint64_t max_rows) {
  if (!result.facts().contains("team_size")) return "";
  const std::vector<double> team_of = result.list<double>("rank_team");
  std::vector<std::uint32_t> bounds{0};
  for (std::uint32_t rank = 1; rank < team_of.size(); ++rank) {
    if (team_of[rank] != team_of[rank - 1]) bounds.push_back(rank);
  }
  bounds.push_back(static_cast<std::uint32_t>(result.number("ranks")));
  const RangeIndex all(std::move(bounds));
  if (all.size() == 1) return fmt::format("\n{}.\n", describe(all));

  const double mean = Span{result, "rank_", 0, team_of.size()}.sum("compute") / team_of.size();
  const auto ranks_of = [&](std::size_t team) {
    return Span{result, "rank_", all.begin(team), all.end(team)};
  };
  std::vector<std::pair<double, std::size_t>> by_work;
  for (std::size_t team = 0; team < all.size(); ++team) {
    const Span span = ranks_of(team);
    by_work.emplace_back(mean > 0 ? span.sum("compute") / (span.end - span.begin) / mean : 1, team);
  }
  std::ranges::sort(by_work, std::greater());
  by_work.resize(std::min(by_work.size(), max_rows));
  PrintedTable table({"team", "ranks", "compute ms", "sent", "work"});
  for (const auto& [work, team] : by_work) {
    const Span span = ranks_of(team);
    table.add({std::to_string(team), fmt::format("{}-{}", span.begin, span.end - 1),
               span.milliseconds("compute"), span.bytes("bytes_sent"),
               fmt::format("{:.2f}", work)});
  }
  return fmt::format(
      "\n{}, the busiest first; work is compute for each rank, over the mean.\n{}\nThe supersteps "
      "below are those of team 0.",
      describe(all), table.text());
}

}  // namespace

std::string view_statistics(const StoredResult& result, std::uint64_t max_rows) {
  if (result.facts().contains("parts")) return "\nEach part has its own statistics.\n";
  return teams(result, max_rows) + supersteps(result, max_rows) + ranks(result, max_rows);
}

}  // namespace graphbsp
