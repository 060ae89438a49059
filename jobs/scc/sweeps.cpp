#include "jobs/scc/sweeps.hpp"

#include <algorithm>
#include <bit>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/partition/sparse_bitset.hpp"
#include "graphbsp/vertex/rows.hpp"

namespace graphbsp::scc {
namespace {

/// Calls `visit(row)` for the rows from `first` to before `end` whose bits `bits_of(word)` sets.
template <class BitsOf, class Visit>
void for_each_marked(const EdgeBlock& block, std::uint32_t first, std::uint32_t end,
                     BitsOf&& bits_of, Visit&& visit) {
  constexpr std::uint32_t kRowsAhead = 24;
  for (std::uint64_t word = first / 64; 64 * word < end; ++word) {
    for (std::uint64_t bits = bits_of(word); bits != 0; bits &= bits - 1) {
      const std::uint32_t row = 64 * word + std::countr_zero(bits);
      if (row < first || row >= end) continue;
      prefetch(block.neighbors + block.begin(row + std::min(kRowsAhead, end - row)));
      visit(row);
    }
  }
}

/// What one thread has reached. In bits of its own, it sets them with neither a test nor a lock.
struct Targets {
  Bitset owned;
  SparseBitset remote = SparseBitset();
};

}  // namespace

std::uint64_t sweep_forwards(const Graph& graph, Bitset& reached, Bitset& sent) {
  PerThread<Targets> found;
  found.for_each([&](Targets& targets) { targets.owned = Bitset(graph.local_count()); });
  const auto send_rows = [&](const EdgeBlock& block, std::uint32_t first, std::uint32_t end) {
    Targets& mine = found.mine();
    std::uint64_t* const owned = mine.owned.words().data();
    const auto unsent = [&](std::size_t word) {
      return (reached.words()[word] | owned[word]) & ~sent.words()[word];
    };
    const std::uint32_t origin = graph.first_number();
    const std::uint32_t count = graph.local_count();
    for_each_marked(block, first, end, unsent, [&](std::uint32_t row) {
      sent.set(row);
      for (const std::uint32_t target : block.neighbors_of(row)) {
        if (const std::uint32_t slot = target - origin; slot < count) {
          owned[slot / 64] |= std::uint64_t{1} << slot % 64;
        } else {
          mine.remote.insert(target);
        }
      }
    });
  };
  for_each_row_range(graph.out_edges(), kVertexGrain, send_rows);

  Outbox<VertexNumber> outbox(graph.comm());
  const std::span<Buffer<VertexNumber>> lists = outbox.lists();
  found.for_each([&](const Targets& targets) {
    std::ranges::transform(reached.words(), targets.owned.words(), reached.words().begin(),
                           std::bit_or());
    targets.remote.for_each_word([&](const SparseBitset::Word& word) {
      targets.remote.for_each_member(word, [&](std::uint64_t member) {
        const auto target = static_cast<VertexNumber>(member);
        lists[graph.placement().owner(target)].push_back(target);
      });
    });
  });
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
