#include "src/run/statistics.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/session.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kMaxSpans = 256;

struct RankTotals {
  TimeSpent spent;
  double vertices;
  double edges;
  double peak_bytes;
  double team;
};

template <class Rows, class Field>
std::vector<double> column(const Rows& rows, Field&& field) {
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), field);
  return values;
}

void add_columns(Attributes& attributes, const std::string& prefix,
                 std::span<const TimeSpent> rows) {
  attributes[prefix + "compute"] = column(rows, &TimeSpent::compute);
  attributes[prefix + "exchange"] = column(rows, &TimeSpent::exchange);
  attributes[prefix + "wait"] = column(rows, &TimeSpent::wait);
  attributes[prefix + "bytes_sent"] = column(rows, &TimeSpent::bytes_sent);
}

void add_ranks(Attributes& attributes, const Graph& graph, const TimeSpent& total) {
  Communicator& all = graph.comm().all_teams();
  const RankTotals mine{total, static_cast<double>(graph.local_count()),
                        static_cast<double>(graph.out_edges().edge_count()),
                        static_cast<double>(memory::peak_resident()),
                        static_cast<double>(all.teams().find(all.rank()))};
  const Buffer<RankTotals> ranks = gather<RankTotals>(all, {&mine, 1}).records;
  std::vector<TimeSpent> times(ranks.size());
  std::ranges::transform(ranks, times.begin(), &RankTotals::spent);
  add_columns(attributes, "rank_", times);
  attributes["rank_vertices"] = column(ranks, &RankTotals::vertices);
  attributes["rank_edges"] = column(ranks, &RankTotals::edges);
  attributes["rank_peak_bytes"] = column(ranks, &RankTotals::peak_bytes);
  if (all.teams().size() > 1) attributes["rank_team"] = column(ranks, &RankTotals::team);
  const auto peak = static_cast<std::uint64_t>(mine.peak_bytes);
  attributes["peak_bytes_sum"] = static_cast<std::int64_t>(all.sum(peak));
  attributes["peak_bytes_max"] = static_cast<std::int64_t>(all.max(peak));
  attributes["scratch_bytes_max"] =
      static_cast<std::int64_t>(all.max(Session::current().budget().peaks().scratch));
}

}  // namespace

TimeSpent& TimeSpent::operator+=(const TimeSpent& more) {
  compute += more.compute;
  exchange += more.exchange;
  wait += more.wait;
  bytes_sent += more.bytes_sent;
  return *this;
}

TimeSpent spent_between(double seconds, const Traffic& before, const Traffic& after) {
  const double exchange = after.seconds_exchanging - before.seconds_exchanging;
  const double wait = after.seconds_waiting - before.seconds_waiting;
  return {std::max(0.0, seconds - exchange - wait), exchange, wait,
          static_cast<double>(after.bytes_sent - before.bytes_sent)};
}

void Statistics::add(const TimeSpent& superstep) {
  if (supersteps_++ == spans_.size() * span_length_) {
    if (spans_.size() == kMaxSpans) {
      for (std::size_t i = 0; i < kMaxSpans / 2; ++i) {
        spans_[i] = TimeSpent(spans_[2 * i]) += spans_[2 * i + 1];
      }
      spans_.resize(kMaxSpans / 2);
      span_length_ *= 2;
    }
    spans_.emplace_back();
  }
  spans_.back() += superstep;
}

Attributes Statistics::attributes(const Graph& graph) const {
  Communicator& comm = graph.comm();
  std::vector<TimeSpent> sums(spans_.size());
  std::vector<double> imbalance(spans_.size());
  std::vector<std::size_t> next(comm.size());
  const Parcel parcel{0, std::as_bytes(std::span(spans_))};
  exchange<TimeSpent>(comm, {&parcel, 1}, [&](int sender, std::span<const TimeSpent> spans) {
    for (const TimeSpent& span : spans) {
      const std::size_t i = next[sender]++;
      sums.at(i) += span;
      imbalance[i] = std::max(imbalance[i], span.compute);
    }
  });
  std::vector<double> lengths;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    for (double* seconds : {&sums[i].compute, &sums[i].exchange, &sums[i].wait}) {
      *seconds /= comm.size();
    }
    imbalance[i] = sums[i].compute > 0 ? imbalance[i] / sums[i].compute : 1;
    lengths.push_back(std::min(span_length_, supersteps_ - i * span_length_));
  }

  Attributes attributes{{"step_count", lengths}, {"step_imbalance", imbalance}};
  add_columns(attributes, "step_", sums);
  TimeSpent total = meetings_;
  for (const TimeSpent& span : spans_) total += span;
  add_ranks(attributes, graph, total);
  return attributes;
}

}  // namespace graphbsp
