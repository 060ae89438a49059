// The solver's passes over the edges.
//
// Walks simply end at a dead end: y = c * start + damping * P y. Sending them back would only scale
// y, and so does c, so the scores are y over its sum. A vertex's y is stored divided by its
// out-weight, which is what each of its edges carries.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "graphbsp/core/vectors.hpp"
#include "graphbsp/vertex/aggregate.hpp"
#include "graphbsp/vertex/rows.hpp"
#include "src/ppr/solve/grid_sum.hpp"
#include "src/ppr/solve/solver.hpp"

namespace graphbsp::ppr {

template <class Real, std::size_t kWidth>
class Iteration {
 public:
  using Scores = Lanes<Real, kWidth>;
  using Sums = Lanes<double, kWidth>;
  using Grid = GridSum<kWidth>;
  /// Rows for one task; a multiple of 64.
  static constexpr std::size_t kGrain = 512;

  explicit Iteration(SolverSetting& setting)
      : setting_(setting), ghosts_(setting.in_edges.ghosts), damping_(1 - setting.restart) {}

  void start(std::span<const std::span<const Seed>> batch, int side);
  void advance(std::uint32_t moving_lanes);

  const Convergence& convergence(std::size_t lane) const { return lanes_[lane]; }
  bool takes_turns() const { return !setting_.sides.empty(); }
  /// What a vertex's stored values are to be multiplied by.
  double unit(Vertex vertex) const {
    const double out_weight = setting_.out_weights[vertex];
    return out_weight > 0 ? out_weight : 1;
  }
  /// A vertex's newest values, and those before their last change.
  const Scores& newest(Vertex vertex) const { return newest_[ghosts_.slot(vertex)]; }
  const Scores& earlier(Vertex vertex) const { return earlier_[ghosts_.slot(vertex)]; }

 private:
  /// Mass that dead ends took in the first passes is given back through c. That spares the many
  /// passes in which the sum of y would creep to its limit.
  static constexpr std::uint64_t kReturningPasses = 8;
  /// A hub's in-edges are summed in runs of this many, so that rounding does not build up.
  static constexpr std::uint32_t kRun = 128;
  static constexpr std::size_t kEdgesAhead = sizeof(Scores) > kCacheLine ? 64 : 96;
  /// Values that fit a core's own cache need no prefetching.
  static constexpr std::size_t kCachedBytes = kMiB;
  /// Smaller values count as 0, as some CPUs are slow with denormal numbers.
  static constexpr Real kTiny = std::is_same_v<Real, float> ? 1e-32 : 0;

  struct StartShare {
    std::uint32_t row;
    std::uint32_t lane;
    double share;
  };

  /// A row's next values are `advance` * (the right side) + `recall` * (the ones before last).
  struct Pass {
    Scores advance{};
    Scores recall{};
    Scores per_unit{};  // of the residual
    bool measures = false;
    bool returns = false;
    const Bitset* side = nullptr;
  };

  /// Calls `visit(row)` for the rows of a range that the pass updates.
  void for_each_row(const Pass& pass, std::uint32_t first, std::uint32_t end, auto visit) const;
  std::span<const std::uint32_t> sources_in_order(const Pass& pass, const EdgeBlock& block,
                                                  std::uint32_t first, std::uint32_t end);
  void clear();
  void fetch_ghosts();
  void make_pass(std::uint32_t moving_lanes, bool measures);
  void return_from_dead_ends(std::uint32_t moving_lanes);
  template <bool kPrefetch>
  void update_rows(const Pass& pass, const EdgeBlock& block, std::uint32_t first, std::uint32_t end,
                   auto weight_of);

  SolverSetting& setting_;
  const Ghosts& ghosts_;
  double damping_;
  Buffer<Scores> newest_;  // by slot
  Buffer<Scores> earlier_;
  Bitset written_;             // the rows that may not be 0
  Bitset ghosts_written_;      // likewise, by slot
  Buffer<StartShare> starts_;  // by row, and one past all rows last
  std::vector<Convergence> lanes_;
  std::array<double, kWidth> restart_mass_{};  // c
  std::uint32_t returning_lanes_ = 0;
  int next_side_ = 0;
  PerThread<Buffer<std::uint32_t>> upcoming_;
  Aggregate<Grid> residual_;
  Aggregate<Grid> at_dead_ends_;
};

template <class Real, std::size_t kWidth>
void Iteration<Real, kWidth>::clear() {
  if (newest_.empty()) {
    newest_.resize(ghosts_.slot_count());
    earlier_.resize(ghosts_.slot_count());
    written_ = Bitset(setting_.graph.local_count());
    std::ranges::fill(written_.words(), UINT64_MAX);
    ghosts_written_ = Bitset(setting_.graph.comm().size() > 1 ? ghosts_.slot_count() : 0);
    std::ranges::fill(ghosts_written_.words(), UINT64_MAX);
  }
  const std::uint32_t rows = setting_.graph.local_count();
  parallel_ranges(rows, kVertexGrain, [&](std::size_t begin, std::size_t end) {
    const auto clear_row = [&](std::uint32_t row) {
      if (row < rows) newest_[ghosts_.slot(Vertex{row})] = earlier_[ghosts_.slot(Vertex{row})] = {};
    };
    written_.for_each(clear_row, begin / 64, Bitset::words_for(end));
  });
  parallel_ranges(ghosts_written_.words().size(), kVertexGrain / 64, [&](auto begin, auto end) {
    const auto clear_ghost = [&](std::uint32_t slot) {
      const bool is_ghost = slot - ghosts_.first_owned() >= rows && slot < ghosts_.slot_count();
      if (is_ghost) newest_[slot] = earlier_[slot] = {};
    };
    ghosts_written_.for_each(clear_ghost, begin, end);
  });
  ghosts_written_.clear();
}

template <class Real, std::size_t kWidth>
void Iteration<Real, kWidth>::start(std::span<const std::span<const Seed>> batch, int side) {
  const Graph& graph = setting_.graph;
  clear();
  setting_.reach.start(batch);
  lanes_.assign(batch.size(), Convergence(damping_, setting_.acceleration));
  restart_mass_.fill(setting_.restart);
  returning_lanes_ = graph.facts().undirected ? 0 : UINT32_MAX;
  // Starting with the mass that there is in the end leaves only its spread to converge.
  const double mass = takes_turns() ? 1 / (1 + damping_) : 1;
  starts_.clear();
  for (std::uint32_t lane = 0; lane < batch.size(); ++lane) {
    for (const auto& [number, share] : batch[lane]) {
      if (!graph.owns(number)) continue;
      const Vertex vertex = graph.local(number);
      starts_.push_back({raw(vertex), lane, share});
      newest_[ghosts_.slot(vertex)].set(lane, mass * share / unit(vertex));
    }
  }
  std::ranges::sort(starts_, {}, &StartShare::row);
  starts_.push_back({UINT32_MAX, 0, 0});
  std::ranges::copy(setting_.reach.vertices().words(), written_.words().begin());
  // Where sides take turns, make one extra pass now. Each later pair of passes then ends on the
  // side opposite the seeds, which is the one that is usually ranked.
  next_side_ = 1 - side;
  if (takes_turns()) make_pass(UINT32_MAX, false);
}

template <class Real, std::size_t kWidth>
void Iteration<Real, kWidth>::advance(std::uint32_t moving_lanes) {
  make_pass(moving_lanes, false);
  make_pass(moving_lanes, true);
}

// Ghosts that the batch has not reached stay 0, so a small reach costs little traffic.
template <class Real, std::size_t kWidth>
void Iteration<Real, kWidth>::fetch_ghosts() {
  const auto value_of = [&](Vertex vertex) { return newest(vertex); };
  if (!setting_.reach.has_all()) {
    return ghosts_.fetch_some<Scores>(setting_.reach.vertices(), value_of,
                                      [&](std::uint32_t slot, const Scores& values) {
                                        newest_[slot] = values;
                                        ghosts_written_.set(slot);
                                      });
  }
  std::ranges::fill(ghosts_written_.words(), UINT64_MAX);
  ghosts_.fetch<Scores>(value_of, [&](std::uint32_t first, std::span<const Scores> run) {
    std::ranges::copy(run, newest_.data() + first);
  });
}

template <class Real, std::size_t kWidth>
void Iteration<Real, kWidth>::make_pass(std::uint32_t moving_lanes, bool measures) {
  const Graph& graph = setting_.graph;
  moving_lanes &= (1U << lanes_.size()) - 1;
  Pass pass{.measures = measures, .returns = (returning_lanes_ & moving_lanes) != 0};
  for (std::uint32_t rest = moving_lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    pass.advance.set(lane, lanes_[lane].relaxation());
    pass.per_unit.set(lane, 1 / std::max(lanes_[lane].unit(), 1e-30));
  }
  pass.recall = Scores::all(1) - pass.advance;
  if (takes_turns()) pass.side = &setting_.sides[std::exchange(next_side_, 1 - next_side_)];

  setting_.reach.widen();
  std::ranges::copy(setting_.reach.vertices().words(), written_.words().begin());
  fetch_ghosts();
  const bool cached = newest_.size() * sizeof(Scores) <= kCachedBytes;
  for_each_row_range(setting_.in_edges.rows, kGrain, [&](const auto& block, auto first, auto end) {
    with_weights(block, [&](auto weight_of) {
      with_wide_vectors([&] {
        cached ? update_rows<false>(pass, block, first, end, weight_of)
               : update_rows<true>(pass, block, first, end, weight_of);
      });
    });
  });
  if (!takes_turns()) newest_.swap(earlier_);

  const Sums residual = measures ? residual_.take(graph.comm()) : Sums{};
  const double rounding = Grid::kRounding * graph.facts().vertices;
  for (std::uint32_t rest = moving_lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    lanes_[lane].passed();
    if (measures) lanes_[lane].measured(residual[lane] + rounding);
  }
  if (pass.returns) return_from_dead_ends(moving_lanes);
}

template <class Real, std::size_t kWidth>
void Iteration<Real, kWidth>::return_from_dead_ends(std::uint32_t moving_lanes) {
  const Sums taken = at_dead_ends_.take(setting_.graph.comm());
  // Where dead ends take more, they end the walks soon anyway. This also keeps y's sum below 3.
  const double most = 2 * setting_.restart;
  for (std::uint32_t rest = moving_lanes & returning_lanes_; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const double returned = damping_ * taken[lane];
    if (returned > most || lanes_[lane].passes() >= kReturningPasses) {
      returning_lanes_ &= ~(1U << lane);
    } else if (restart_mass_[lane] != setting_.restart + returned) {
      restart_mass_[lane] = setting_.restart + returned;
      lanes_[lane].disturbed();
    }
  }
}

template <class Real, std::size_t kWidth>
void Iteration<Real, kWidth>::for_each_row(const Pass& pass, std::uint32_t first, std::uint32_t end,
                                           auto visit) const {
  const std::uint64_t* const reached = setting_.reach.vertices().words().data();
  for (std::size_t word = first / 64; word < Bitset::words_for(end); ++word) {
    std::uint64_t rest = reached[word] & (pass.side ? pass.side->words()[word] : UINT64_MAX);
    for (; rest != 0; rest &= rest - 1) {
      const auto row = static_cast<std::uint32_t>(word * 64 + std::countr_zero(rest));
      if (row >= first && row < end) visit(row);
    }
  }
}

// For prefetching, which must run ahead from one row into the next that is not skipped.
template <class Real, std::size_t kWidth>
std::span<const std::uint32_t> Iteration<Real, kWidth>::sources_in_order(const Pass& pass,
                                                                         const EdgeBlock& block,
                                                                         std::uint32_t first,
                                                                         std::uint32_t end) {
  const std::span all(block.neighbors + block.begin(first), block.neighbors + block.begin(end));
  if (pass.side == nullptr && setting_.reach.has_all()) return all;
  Buffer<std::uint32_t>& sources = upcoming_.mine();
  sources.clear();
  for_each_row(pass, first, end,
               [&](std::uint32_t row) { sources.append(block.neighbors_of(row)); });
  return sources;
}

template <class Real, std::size_t kWidth>
template <bool kPrefetch>
void Iteration<Real, kWidth>::update_rows(const Pass& given, const EdgeBlock& given_block,
                                          std::uint32_t first, std::uint32_t end, auto weight_of) {
  // Copies, which no store can alias.
  const Pass pass = given;
  const EdgeBlock block = given_block;
  const auto damping = static_cast<Real>(damping_);
  const Scores* const values = newest_.data();
  Scores* const newest = newest_.data() + ghosts_.first_owned();
  Scores* const earlier = earlier_.data() + ghosts_.first_owned();
  const StartShare* start = std::ranges::lower_bound(starts_, first, {}, &StartShare::row);
  Sums residual{};
  Sums at_dead_ends{};

  const std::span<const std::uint32_t> order =
      kPrefetch ? sources_in_order(pass, block, first, end) : std::span<const std::uint32_t>();
  const std::uint32_t* ahead = order.data();
  const auto prefetch_next = [&, last = order.data() + order.size()] {
    if (!kPrefetch || ahead >= last) return;
    const auto* next = reinterpret_cast<const char*>(values + *ahead++);
    for (std::size_t byte = 0; byte < sizeof(Scores); byte += kCacheLine) prefetch(next + byte);
  };
  for (std::size_t i = 0; i < kEdgesAhead; ++i) prefetch_next();

  const auto sum_run = [&](std::size_t edge, std::size_t last) {
    Scores sum{};
    for (; edge < last; ++edge) {
      prefetch_next();
      sum = sum + values[block.neighbors[edge]] * static_cast<Real>(weight_of(edge));
    }
    return sum;
  };
  const auto right_side = [&](std::uint32_t row) {
    Scores sum;
    if (block.degree(row) <= kRun) {
      sum = sum_run(block.begin(row), block.end(row));
    } else {
      Sums total{};
      for (std::size_t edge = block.begin(row), last = block.end(row); edge < last; edge += kRun) {
        total = total + sum_run(edge, std::min(edge + kRun, last)).template as<double>();
      }
      sum = total.template as<Real>();
    }
    sum = sum * damping;
    if (start->row > row) [[likely]] {
      return sum;
    }
    Scores restarts{};
    for (; start->row <= row; ++start) {
      if (start->row == row) restarts.set(start->lane, restart_mass_[start->lane] * start->share);
    }
    return sum + restarts;
  };

  const auto update = [&](std::uint32_t row) {
    const Scores right = right_side(row);
    const double out_weight = setting_.out_weights[Vertex{row}];
    const auto unit = static_cast<Real>(out_weight > 0 ? out_weight : 1);
    if (pass.measures) Grid::add(residual, abs(right - newest[row] * unit) * pass.per_unit);
    // Where sides take turns, a row's newest values are two passes old, and no other row reads
    // them.
    Scores& replaced = pass.side != nullptr ? newest[row] : earlier[row];
    Scores next = pass.advance * (right * (1 / unit)) + pass.recall * replaced;
    next = if_above(abs(next), Scores::all(kTiny), next, {});
    if (pass.side != nullptr) earlier[row] = if_above(pass.advance, {}, replaced, earlier[row]);
    replaced = next;
    if (pass.returns && out_weight == 0) Grid::add(at_dead_ends, next);
  };

  for_each_row(pass, first, end, update);
  if (pass.measures) residual_.add(residual);
  if (pass.returns) at_dead_ends_.add(at_dead_ends);
}

}  // namespace graphbsp::ppr
