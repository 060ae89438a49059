// Second-order walks (node2vec) by rejection sampling.
//
// A walker picks an edge by weight alone, and draws a random height below the largest bias. The
// candidate is accepted if its own bias is above that height. Whether it is near the previous
// vertex is known only to its owner, so the walker goes there at once, and comes back if it is
// refused: one exchange a trial. Most heights are below both biases and need no test. A walker that
// is refused kMaxTrials times is stuck, and draws its hop without rejection (exact_hop.hpp).
#include <algorithm>
#include <array>

#include "src/walk/fetched_rows.hpp"
#include "src/walk/path/edge_search.hpp"
#include "src/walk/path/exact_hop.hpp"
#include "src/walk/path/stepper.hpp"
#include "src/walk/path/sweep.hpp"
#include "src/walk/path/vertex_records.hpp"

namespace graphbsp::path {
namespace {

constexpr std::uint16_t kMaxTrials = 24;

enum class Status : std::uint16_t { kArriving, kOnTrial, kChoosing, kGone };

struct BiasedWalker {
  std::uint32_t cell;      // to be filled next
  std::uint32_t vertex;    // where it is: while it arrives or is on trial, the candidate
  std::uint32_t here;      // the walk's last vertex
  std::uint32_t previous;  // the one before
  std::uint16_t trials;
  Status status;
};

HopBias largest_is_one(HopBias bias) {
  const double largest = std::max({bias.back, bias.near, bias.far});
  return {bias.back / largest, bias.near / largest, bias.far / largest};
}

class BiasedStepper final : public Stepper {
 public:
  BiasedStepper(Run& run, Window& window, const WalkRules& rules, const EdgeSampler& out,
                const EdgeSampler* in)
      : run_(run),
        graph_(run.graph()),
        window_(window),
        bias_(largest_is_one(rules.bias)),
        envelope_(std::max(bias_.near, bias_.far)),
        out_(out),
        in_(in),
        vertices_(out.edges(), rules),
        outbox_(run.comm()) {}

  void walk(Buffer<Walker> starts) override {
    for (std::size_t trial = 0; trial < keys_.size(); ++trial) keys_[trial] = window_.key(trial);
    Buffer<BiasedWalker> walkers;
    for (const Walker& start : starts) {
      walkers.push_back(
          {start.cell, start.vertex, raw(kNoNumber), raw(kNoNumber), 0, Status::kArriving});
    }
    run_.loop([&] {
      move(walkers);
      window_.end_superstep();
      Votes votes;
      stuck_.for_each([&](const auto& stuck) { votes.sum[1] += stuck.size(); });
      votes = migrate(run_.comm(), outbox_, walkers, votes);
      run_.set_active(votes.sum[0] + votes.sum[1]);
      if (votes.sum[1] > 0) draw_exactly();
      return votes.sum[0] + votes.sum[1] > 0;
    });
  }

 private:
  void move(Buffer<BiasedWalker>& walkers) {
    const bool tests_apart = in_ != nullptr && !(in_->in_memory() && out_.in_memory());
    if (tests_apart) {
      sweep(*in_, graph_.first_number(), walkers,
            [&](const SamplerBlock& block, std::span<BiasedWalker> chunk) { judge(block, chunk); });
      walkers.truncate(std::remove_if(walkers.begin(), walkers.end(), is_gone));
    }
    EdgeSampler::Space unused;
    const SamplerBlock in_edges =
        in_ != nullptr && !tests_apart ? in_->block(0, unused) : SamplerBlock{};
    sweep(out_, graph_.first_number(), walkers,
          [&](const SamplerBlock& block, std::span<BiasedWalker> chunk) {
            if (in_ != nullptr && !tests_apart) judge(in_edges, chunk);
            arrive(chunk);
            chunk = {chunk.begin(), std::remove_if(chunk.begin(), chunk.end(), is_gone)};
            block.cells != nullptr ? choose<true>(block, chunk) : choose<false>(block, chunk);
          });
  }

  static bool is_gone(const BiasedWalker& walker) { return walker.status == Status::kGone; }
  std::uint32_t row_of(const BiasedWalker& walker) const {
    return walker.vertex - graph_.first_number();
  }

  void send(std::span<const BiasedWalker> walkers) {
    outbox_.route(walkers, graph_.placement().numbers(),
                  [](const BiasedWalker& walker) { return walker.vertex; });
  }

  /// Lists the walkers of a status, without a branch for each.
  static std::span<std::uint16_t> select(std::span<const BiasedWalker> walkers, Status status,
                                         std::array<std::uint16_t, kChunk>& list) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < walkers.size(); ++i) {
      list[count] = i;
      count += walkers[i].status == status;
    }
    return std::span(list).first(count);
  }

  /// A walker on trial drew a height between the two biases, so only the larger one accepts it.
  void judge(const SamplerBlock& in_edges, std::span<BiasedWalker> walkers) {
    std::array<std::uint16_t, kChunk> list;
    const std::span<std::uint16_t> on_trial = select(walkers, Status::kOnTrial, list);
    EdgeSearch search(in_edges);
    with_prefetch(
        on_trial.size(),
        [&](std::size_t j) { in_edges.prefetch_row(row_of(walkers[on_trial[j]])); },
        [&](std::size_t j) {
          search.add(row_of(walkers[on_trial[j]]), walkers[on_trial[j]].previous);
        });
    search.run();

    std::array<BiasedWalker, kChunk> refused;
    std::size_t refusals = 0;
    for (std::size_t j = 0; j < on_trial.size(); ++j) {
      BiasedWalker& walker = walkers[on_trial[j]];
      const bool passes = search.found(j) == (bias_.near > bias_.far);
      refused[refusals] = walker;
      refused[refusals].vertex = walker.here;
      refused[refusals].status = Status::kChoosing;
      refusals += !passes;
      walker.status = passes ? Status::kArriving : Status::kGone;
    }
    send(std::span(refused).first(refusals));
  }

  void arrive(std::span<BiasedWalker> walkers) {
    std::array<std::uint16_t, kChunk> list;
    const std::span<std::uint16_t> arriving = select(walkers, Status::kArriving, list);
    std::array<Walker, kChunk> plain;
    for (std::size_t j = 0; j < arriving.size(); ++j) {
      plain[j] = {walkers[arriving[j]].cell, walkers[arriving[j]].vertex};
    }
    std::array<bool, kChunk> ends;
    window_.find_ends(std::span(plain).first(arriving.size()), ends.data());

    const VertexRecords::View vertices = vertices_.view();
    const bool weighted = out_.weighted();
    const std::uint32_t length = window_.length();
    const bool alone = graph_.comm().size() == 1;
    const Sender<Record> recorder = window_.recorder();
    std::array<Record, kChunk> records;
    const auto fetch = [&](std::size_t j) {
      vertices.prefetch_row(row_of(walkers[arriving[j]]));
      if (weighted) out_.prefetch_out_weight(row_of(walkers[arriving[j]]));
    };
    with_prefetch(arriving.size(), fetch, [&](std::size_t j) {
      BiasedWalker& walker = walkers[arriving[j]];
      const std::uint32_t row = row_of(walker);
      if (alone) {
        records[j] = {vertices.value(row), walker.cell};
      } else {
        recorder.send(walker.cell, {vertices.value(row), walker.cell});
      }
      const bool dead_end = weighted ? out_.out_weight(row) == 0 : vertices.degree(row) == 0;
      const bool done = ends[j] || (walker.cell + 1) % length == 0 || dead_end;
      walker = {walker.cell + 1,
                walker.vertex,
                walker.vertex,
                walker.here,
                0,
                done ? Status::kGone : Status::kChoosing};
    });
    if (alone) window_.store(std::span(records).first(arriving.size()));
  }

  /// One trial for each walker. Sends on those that are not stuck.
  template <bool kWeighted>
  void choose(const SamplerBlock block, std::span<BiasedWalker> walkers) {
    std::array<Pick, kChunk> picks;
    std::array<double, kChunk> heights;
    const VertexRecords::View vertices = vertices_.view();
    std::array<bool, kChunk> one_edge;
    const auto fetch_vertex = [&](std::size_t i) { vertices.prefetch_row(row_of(walkers[i])); };
    with_prefetch(walkers.size(), fetch_vertex, [&](std::size_t i) {
      const std::uint32_t row = row_of(walkers[i]);
      const std::uint64_t bits = Window::bits(keys_[walkers[i].trials], walkers[i].cell);
      picks[i] = block.choose(vertices.records[row].offset, vertices.degree(row), bits >> 32);
      one_edge[i] = vertices.degree(row) == 1;
      heights[i] = unit_interval(mix(bits));
    });
    if (bias_.back > envelope_) widen_for_returns(block, walkers, heights);

    const double always = std::min(bias_.near, bias_.far) / envelope_;
    const double back = bias_.back / envelope_;
    const bool alone = graph_.comm().size() == 1;
    std::size_t kept = 0;  // by a lone rank, which sends them all in one copy
    const Sender<BiasedWalker> sender(outbox_, graph_.placement().numbers());
    const auto fetch_edge = [&](std::size_t i) { block.prefetch_edge<kWeighted>(picks[i].edge); };
    with_prefetch(walkers.size(), fetch_edge, [&](std::size_t i) {
      BiasedWalker walker = walkers[i];
      if (walker.trials == kMaxTrials) [[unlikely]] {
        stuck_.mine().push_back(walker);
        return;
      }
      const bool first_hop = walker.previous == raw(kNoNumber);
      const bool only_way = one_edge[i];
      const bool in_excess = heights[i] >= 1;
      const std::uint32_t picked = block.target<kWeighted>(picks[i]);
      const std::uint32_t target = in_excess ? walker.previous : picked;
      const bool returns = target == walker.previous;
      const bool hits = heights[i] < (returns ? back : always);
      const bool passes = first_hop | only_way | in_excess | hits;
      const bool stays = !passes & returns;
      constexpr std::array kStatuses{Status::kOnTrial, Status::kArriving, Status::kChoosing};
      walker.vertex = target ^ ((target ^ walker.here) & -static_cast<std::uint32_t>(stays));
      walker.status = kStatuses[passes + 2 * stays];
      ++walker.trials;
      if (alone) {
        walkers[kept++] = walker;
      } else {
        sender.send(walker.vertex, walker);
      }
    });
    send(walkers.first(kept));
  }

  /// KnightKing's outlier folding. Where the bias for going back is above the envelope, the heights
  /// are stretched by that excess, and one of 1 or more means going back.
  void widen_for_returns(const SamplerBlock& block, std::span<const BiasedWalker> walkers,
                         std::array<double, kChunk>& heights) const {
    EdgeSearch search(block);
    with_prefetch(
        walkers.size(), [&](std::size_t i) { block.prefetch_row(row_of(walkers[i])); },
        [&](std::size_t i) { search.add(row_of(walkers[i]), walkers[i].previous); });
    search.run();
    for (std::size_t i = 0; i < walkers.size(); ++i) {
      const std::uint32_t row = row_of(walkers[i]);
      heights[i] *= 1 + search.weight(i, row) / out_.out_weight(row) * (bias_.back / envelope_ - 1);
    }
  }

  /// Collective. An exact hop needs the rows of the last two vertices. It is drawn where the longer
  /// one is, so that a hub's row is never copied. The walkers travel with the next superstep's.
  void draw_exactly() {
    Buffer<BiasedWalker> stuck;
    stuck_.for_each([&](Buffer<BiasedWalker>& part) {
      stuck.append(part);
      part.clear();
    });
    const Buffer<std::uint32_t> degrees =
        FetchedRows::degrees(graph_, listed(stuck, &BiasedWalker::previous));
    Buffer<BiasedWalker> staying;
    Outbox<BiasedWalker> going_back(graph_.comm());
    for (std::size_t i = 0; i < stuck.size(); ++i) {
      BiasedWalker walker = stuck[i];
      if (is_much_longer(degrees[i], out_.edges().degree(row_of(walker)))) {
        walker.vertex = walker.previous;
        going_back.to(graph_.placement().owner(VertexNumber{walker.vertex})).push_back(walker);
      } else {
        staying.push_back(walker);
      }
    }

    hop_with_rows_of(
        &BiasedWalker::previous, std::move(staying), false,
        [&](const BiasedWalker& walker, const SamplerBlock& block, const FetchedRows::Row& before) {
          return hop_from_row(exact_hop(walker, before.neighbors), block, row_of(walker),
                              out_.out_weight(row_of(walker)));
        });
    hop_with_rows_of(
        &BiasedWalker::here, exchange_all(graph_.comm(), going_back).records, out_.weighted(),
        [&](const BiasedWalker& walker, const SamplerBlock& block, const FetchedRows::Row& here) {
          return hop_by_scan(exact_hop(walker, block.neighbors_of(row_of(walker))), here);
        });
  }

  using VertexField = std::uint32_t BiasedWalker::*;

  static Buffer<std::uint32_t> listed(std::span<const BiasedWalker> walkers, VertexField field) {
    Buffer<std::uint32_t> vertices(walkers.size());
    for (std::size_t i = 0; i < walkers.size(); ++i) vertices[i] = walkers[i].*field;
    return vertices;
  }

  ExactHop exact_hop(const BiasedWalker& walker, std::span<const std::uint32_t> near) const {
    return {walker.previous, near, bias_, Window::bits(keys_.back(), walker.cell)};
  }

  /// Collective. Sends each walker to `draw(walker, block with its vertex's row, row of its
  /// `field`)`. Those rows may have most of the graph's edges, so they are fetched in rounds.
  template <class Draw>
  void hop_with_rows_of(VertexField field, Buffer<BiasedWalker> walkers, bool with_weights,
                        Draw draw) {
    if (!graph_.comm().any(!walkers.empty())) return;
    std::ranges::sort(walkers, {}, field);
    const Buffer<std::uint32_t> wanted = listed(walkers, field);
    const Buffer<std::uint32_t> degrees = FetchedRows::degrees(graph_, wanted);
    const std::uint64_t most_edges = FetchedRows::affordable_edges(with_weights);
    std::size_t end = 0;
    do {
      const std::size_t begin = end;
      for (std::uint64_t edges = 0; end < walkers.size() && edges <= most_edges; ++end) {
        if (end == begin || wanted[end] != wanted[end - 1]) edges += degrees[end];
      }
      const FetchedRows rows(
          graph_, Buffer<std::uint32_t>(wanted.span().subspan(begin, end - begin)), with_weights);
      Buffer<BiasedWalker> round(walkers.span().subspan(begin, end - begin));
      sweep(out_, graph_.first_number(), round,
            [&](const SamplerBlock& block, std::span<BiasedWalker> chunk) {
              for (BiasedWalker& walker : chunk) {
                walker.vertex = draw(walker, block, rows[walker.*field]);
                walker.status = Status::kArriving;
              }
              send(chunk);
            });
    } while (graph_.comm().any(end < walkers.size()));
  }

  Run& run_;
  const Graph& graph_;
  Window& window_;
  HopBias bias_;
  double envelope_;
  const EdgeSampler& out_;
  const EdgeSampler* in_;
  VertexRecords vertices_;
  Outbox<BiasedWalker> outbox_;
  PerThread<Buffer<BiasedWalker>> stuck_;
  std::array<std::uint64_t, kMaxTrials + 1> keys_{};
};

}  // namespace

std::unique_ptr<Stepper> make_biased_stepper(Run& run, Window& window, const WalkRules& rules,
                                             const EdgeSampler& out, const EdgeSampler* in) {
  return std::make_unique<BiasedStepper>(run, window, rules, out, in);
}

}  // namespace graphbsp::path
