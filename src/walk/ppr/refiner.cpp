#include "src/walk/ppr/refiner.hpp"

#include <algorithm>

#include "src/walk/ppr/estimator.hpp"

namespace graphbsp::ppr {
namespace {

constexpr std::uint32_t kAbsent = TargetIndex::kAbsent;
/// A candidate is refined while its in-degree times its visits is at most this many times the
/// walks.
constexpr double kWorkPerWalk = 256;
constexpr std::uint32_t kLineEdges = kCacheLine / sizeof(std::uint32_t);
constexpr std::size_t kLinesAhead = 64;
/// From so many hits for each tallied vertex, a table by slot is quicker than the tally's hashing.
constexpr std::size_t kHitsPerEntry = 4;
constexpr std::uint16_t kNoEntry = UINT16_MAX;

}  // namespace

Refiner::Refiner(Context& context, const TargetIndex& index)
    : context_(context), index_(index), work_bar_(kWorkPerWalk * start_mass(context.options)) {}

template <bool kWeighted>
void Refiner::find_hits(const BitFilter visited, BlockSpace& edges, Space& space) const {
  // The lists lie all over memory, so the prefetches run ahead from one into the next.
  const bool at_hand =
      index_.edges().residence() == Residence::kMemory && index_.edges().blocks().size() == 1;
  const EdgeBlock all = at_hand ? index_.edges().block(0, edges) : EdgeBlock{};
  space.lines.clear();
  std::size_t most_hits = 0;
  for (const std::uint32_t row : space.rows) {
    if (row == kAbsent) continue;
    const std::uint32_t degree = index_.edges().degree(row);
    most_hits += degree;
    const std::uint32_t** line = space.lines.extend((degree + kLineEdges - 1) / kLineEdges);
    for (std::uint32_t i = 0; i < degree; i += kLineEdges) {
      *line++ =
          at_hand ? all.neighbors + all.begin(row) + std::min(i + kLineEdges, degree) - 1 : nullptr;
    }
    if (at_hand) prefetch(all.neighbors + all.begin(row));
  }
  std::fill_n(space.lines.extend(kLinesAhead), kLinesAhead, nullptr);
  const std::uint32_t* const* ahead = space.lines.data();
  for (std::size_t i = 0; i < kLinesAhead; ++i) prefetch(*ahead++);

  space.hits.resize(most_hits + 1);
  space.places.resize(kWeighted ? most_hits + 1 : 0);
  space.hit_weights.clear();
  space.hit_ends.clear();
  std::uint32_t* const hits = space.hits.data();
  std::uint32_t* const places = space.places.data();
  std::size_t count = 0;
  for (const std::uint32_t row : space.rows) {
    if (row != kAbsent && index_.edges().degree(row) > 0) {
      const EdgeBlock block = at_hand ? all : index_.edges().row(row, edges);
      const auto test = [&, sources = block.neighbors](std::size_t edge) {
        const std::uint32_t source = sources[edge];
        hits[count] = source;
        if constexpr (kWeighted) places[count] = edge;
        count += visited.may_contain(source);
      };
      const std::size_t end = block.end(row);
      std::size_t edge = block.begin(row);
      for (; edge + kLineEdges <= end; edge += kLineEdges) {
        prefetch(*ahead++);
        for (std::size_t i = 0; i < kLineEdges; ++i) test(edge + i);
      }
      if (edge < end) prefetch(*ahead++);
      for (; edge < end; ++edge) test(edge);
      if constexpr (kWeighted) {
        std::size_t hit = space.hit_weights.size();
        for (Weight* out = space.hit_weights.extend(count - hit); hit < count; ++hit)
          *out++ = block.weight(places[hit]);
      }
    }
    space.hit_ends.push_back(count);
  }
  space.hits.resize(count);
}

void Refiner::tally_senders(std::span<const Word> visits, Tally& tally, Space& space) const {
  // Hubs' in-edges come from most of the visited vertices, and then a filter would save nothing.
  if (space.hits.size() < visits.size()) {
    const BitFilter hit(space.filter, visits.size());
    for (const std::uint32_t source : space.hits) hit.insert(source);
    space.senders.resize(visits.size());
    Word* out = space.senders.data();
    for (const Word visit : visits) {
      *out = visit;
      out += hit.may_contain(vertex_of(visit));
    }
    space.senders.truncate(out);
    visits = space.senders;
  }
  tally.reset(visits.size());
  tally.add(visits);

  const EdgeSampler& sampler = context_.sampler;
  const bool weighted = sampler.weighted();
  const std::uint32_t first = context_.graph.first_number();
  const double onward = 1 - context_.options.restart;
  const std::uint32_t size = tally.size();
  space.flows.resize(size + 1);
  space.out_weights.resize(size + 1);
  const auto fetch = [&](std::size_t entry) {
    sampler.prefetch_out_weight(tally.vertex(entry) - first);
  };
  with_prefetch(size, fetch, [&](std::size_t entry) {
    const double out_weight = sampler.out_weight(tally.vertex(entry) - first);
    // As a float, the sum is the same whether or not the log was tallied before.
    const double flow = static_cast<float>(tally.mass(entry)) * onward;
    space.flows[entry] = weighted ? flow : flow / out_weight;  // a dead end's is never read
    space.out_weights[entry] = out_weight > 0 ? out_weight : 1;
  });
  space.flows[size] = 0;
  space.out_weights[size] = std::numeric_limits<double>::max();
}

bool Refiner::prepare_table(Space& space, std::size_t entries) const {
  const std::size_t slots = context_.graph.local_count();
  if (entries > kNoEntry || space.hits.size() < kHitsPerEntry * entries) return false;
  if (space.entry_by_slot.empty() &&
      slots * sizeof(kNoEntry) * thread_count() < memory::available() / 8) {
    space.entry_by_slot.assign(slots, kNoEntry);
  }
  return !space.entry_by_slot.empty();
}

template <bool kWeighted>
void Refiner::add_up_hits(const Space& space, auto entry_of, Mass* inflows) {
  const double* const flows = space.flows.data();
  std::size_t hit = 0;
  for (const std::size_t end : space.hit_ends) {
    Mass sum = 0;
    for (; hit < end; ++hit) {
      const std::uint32_t entry = entry_of(hit);
      const double share = kWeighted ? space.hit_weights[hit] / space.out_weights[entry] : 1;
      sum += static_cast<Mass>(flows[entry] * share);
    }
    *inflows++ = sum;
  }
}

// Few visited vertices have an edge to a candidate. Two filters find them, so that only they are
// tallied and looked up.
void Refiner::sum_inflows(VisitLog& log, std::span<const std::uint32_t> candidates, Mass* inflows) {
  Workspace& shared = context_.workspaces.mine();
  Space& space = spaces_.mine();
  space.rows.clear();
  for (const std::uint32_t vertex : candidates) {
    const std::uint32_t row = index_.row_of(vertex);
    if (row != kAbsent) prefetch_offsets(index_.edges().arrays().offsets.data(), row);
    space.rows.push_back(row);
  }
  const std::span<const Word> visits = log.view(shared.visits);
  const BitFilter visited(space.filter, visits.size());
  for (const Word visit : visits) visited.insert(vertex_of(visit));
  const bool weighted = context_.sampler.weighted();
  if (weighted) {
    find_hits<true>(visited, shared.edges.edges, space);
  } else {
    find_hits<false>(visited, shared.edges.edges, space);
  }
  tally_senders(visits, shared.tally, space);
  log.clear();

  const auto add_up = [&](auto entry_of) {
    weighted ? add_up_hits<true>(space, entry_of, inflows)
             : add_up_hits<false>(space, entry_of, inflows);
  };
  const Tally& tally = shared.tally;
  const std::uint32_t absent = tally.size();
  if (!prepare_table(space, absent)) {
    space.entries.resize(space.hits.size());
    tally.find(space.hits, space.entries.data());
    return add_up([entries = space.entries.data()](std::size_t hit) { return entries[hit]; });
  }
  const std::uint32_t first = context_.graph.first_number();
  std::uint16_t* const table = space.entry_by_slot.data();
  for (std::uint32_t entry = 0; entry < absent; ++entry) table[tally.vertex(entry) - first] = entry;
  add_up([=, hits = space.hits.data()](std::size_t hit) {
    return std::min<std::uint32_t>(table[hits[hit] - first], absent);
  });
  for (std::uint32_t entry = 0; entry < absent; ++entry)
    table[tally.vertex(entry) - first] = kNoEntry;
}

}  // namespace graphbsp::ppr
