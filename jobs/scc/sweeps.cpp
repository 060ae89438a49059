#include "jobs/scc/sweeps.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/partition/detail/sparse_bitset.hpp"
#include "graphbsp/vertex/rows.hpp"

namespace graphbsp::scc {
namespace {

/// Calls `visit(row)` for the rows from `first` to before `end` whose bits `bits_of(word)` sets.
template <class BitsOf, class Visit>
void for_each_marked(const EdgeBlock& block, std::uint32_t first, std::uint32_t end,
                     BitsOf&& bits_of, Visit&& visit) {
  // Rows are listed a run at a time, so that their edges can be fetched ahead.
  constexpr std::uint64_t kRunWords = 16;
  constexpr std::size_t kRowsAhead = 24;
  std::array<std::uint32_t, 64 * kRunWords> rows;
  for (std::uint64_t word = first / 64; 64 * word < end;) {
    std::size_t count = 0;
    for (const std::uint64_t stop = word + kRunWords; word < stop && 64 * word < end; ++word) {
      for (std::uint64_t bits = bits_of(word); bits != 0; bits &= bits - 1) {
        rows[count] = 64 * word + std::countr_zero(bits);
        count += rows[count] - first < end - first;
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t ahead = rows[std::min(i + kRowsAhead, count - 1)];
      prefetch(block.neighbors + block.begin(ahead));
      prefetch(block.neighbors + block.end(ahead));
      visit(rows[i]);
    }
  }
}

/// Up to so many ranks, a bit for every vertex of the graph is at most a byte for each owned one.
constexpr int kFewRanks = 8;

/// What one thread has reached. In bits of its own, it sets them with neither a test nor a lock.
/// The bits are for a window of numbers around the rank's own, and the rest go to a hash table.
struct Targets {
  Bitset in_window;
  SparseBitset beyond = SparseBitset();
};

}  // namespace

std::uint64_t sweep_forwards(const Graph& graph, Bitset& reached, Bitset& sent) {
  // The window starts a whole number of words before the first owned vertex, even if that is below
  // 0.
  const bool whole = graph.comm().size() <= kFewRanks;
  const std::uint32_t words_before = whole ? Bitset::words_for(graph.first_number()) : 0;
  const std::uint64_t origin = graph.first_number() - std::uint64_t{64} * words_before;
  const std::uint64_t width = whole ? graph.facts().vertices - origin : graph.local_count();
  PerThread<Targets> found;
  found.for_each([&](Targets& targets) { targets.in_window = Bitset(width); });
  const auto send_rows = [&](const EdgeBlock& block, std::uint32_t first, std::uint32_t end) {
    Targets& mine = found.mine();
    std::uint64_t* const words = mine.in_window.words().data();
    const auto unsent = [&](std::size_t word) {
      return (reached.words()[word] | words[words_before + word]) & ~sent.words()[word];
    };
    for_each_marked(block, first, end, unsent, [&, origin, width](std::uint32_t row) {
      sent.set(row);
      for (const std::uint32_t target : block.neighbors_of(row)) {
        if (const std::uint64_t bit = target - origin; bit < width) {
          words[bit / 64] |= std::uint64_t{1} << bit % 64;
        } else {
          mine.beyond.insert(target);
        }
      }
    });
  };
  for_each_row_range(graph.out_edges(), kVertexGrain, send_rows);

  Outbox<VertexNumber> outbox(graph.comm());
  const auto report = [&, lists = outbox.lists()](std::uint64_t number) {
    const auto target = static_cast<VertexNumber>(number);
    if (graph.owns(target)) return reached.set(raw(graph.local(target)));
    lists[graph.placement().owner(target)].push_back(target);
  };
  Bitset& window = found[0].in_window;
  found.for_each([&](const Targets& targets) {
    std::ranges::transform(window.words(), targets.in_window.words(), window.words().begin(),
                           std::bit_or());
    targets.beyond.for_each_word(
        [&](const SparseBitset::Word& word) { targets.beyond.for_each_member(word, report); });
  });
  // Whole words of owned vertices need no report for each.
  for (std::size_t word = 0; word < graph.local_count() / 64; ++word) {
    reached.words()[word] |= std::exchange(window.words()[words_before + word], 0);
  }
  window.for_each([&](std::uint32_t bit) { report(origin + bit); });
  exchange(graph.comm(), outbox, [&](int, std::span<const VertexNumber> targets) {
    for (const VertexNumber target : targets) reached.set(raw(graph.local(target)));
  });

  std::uint64_t unsent = 0;
  for (std::size_t word = 0; word < sent.words().size(); ++word) {
    unsent += std::popcount(reached.words()[word] & ~sent.words()[word]);
  }
  return graph.comm().sum(unsent);
}

std::uint64_t sweep_backwards(const Graph& graph, int number, const Bitset& reached,
                              Bitset& leads_back) {
  struct Try {
    VertexNumber target;
    Vertex source;
  };
  struct Failures {
    std::uint64_t count = 0;
    Buffer<Try> tries;
  };
  PerThread<Failures> failures;
  const auto try_rows = [&](const EdgeBlock& block, std::uint32_t first, std::uint32_t end) {
    Failures& mine = failures.mine();
    const auto open = [&](std::size_t word) {
      return reached.words()[word] & ~leads_back.words()[word];
    };
    const auto is_member = [&, origin = graph.first_number(),
                            count = graph.local_count()](std::uint32_t target) {
      return target - origin < count && leads_back.test_shared(target - origin);
    };
    for_each_marked(block, first, end, open, [&](std::uint32_t row) {
      const std::span<const std::uint32_t> targets = block.neighbors_of(row);
      if (std::ranges::any_of(targets, is_member)) {
        // Other threads read this word, but none writes it.
        std::atomic_ref word(leads_back.words()[row / 64]);
        word.store(word.load(std::memory_order_relaxed) | std::uint64_t{1} << row % 64,
                   std::memory_order_relaxed);
      } else if (!targets.empty()) {
        ++mine.count;
        const VertexNumber any{
            targets[below(mix(row + (number + 1) * kGoldenRatio), targets.size())]};
        if (!graph.owns(any)) mine.tries.push_back({any, Vertex{row}});
      }
    });
  };
  for_each_row_range(graph.out_edges(), kVertexGrain, try_rows);

  std::uint64_t open = 0;
  Buffer<Try> tries;
  failures.for_each([&](Failures& part) {
    open += part.count;
    tries.append(std::exchange(part.tries, {}));
  });
  const Buffer<bool> answers = ask_owners<Try>(
      graph.comm(), tries, [&](const Try& edge) { return graph.placement().owner(edge.target); },
      [&](const Try& edge) { return leads_back.test(raw(graph.local(edge.target))); });
  for (std::size_t i = 0; i < tries.size(); ++i) {
    leads_back.set_if(raw(tries[i].source), answers[i]);
    open -= answers[i] ? 1 : 0;
  }
  return graph.comm().sum(open);
}

}  // namespace graphbsp::scc
