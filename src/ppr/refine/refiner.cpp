#include "src/ppr/refine/refiner.hpp"

#include <algorithm>
#include <limits>

namespace graphbsp::ppr {
namespace {

constexpr std::uint32_t kAbsent = TargetIndex::kAbsent;
constexpr std::uint32_t kLineEdges = kCacheLine / sizeof(std::uint32_t);
constexpr std::size_t kLinesAhead = 64;
/// From so many hits for each tallied vertex, a table by slot is quicker than the tally's hashing.
constexpr std::size_t kHitsPerEntry = 2;
/// Candidates are taken in chunks of about this many in-edges, which bounds the memory for hits.
constexpr std::size_t kChunkEdges = 1 << 16;
constexpr std::uint32_t kNoEntry = UINT32_MAX;

}  // namespace

Refiner::Refiner(Context& context)
    : context_(context),
      index_(context.layouts),
      tables_(
          memory::Grant::whole(thread_count() * sizeof(kNoEntry) * context.graph.local_count())) {}

Footprint Refiner::footprint(const GraphShare& share) {
  // A hit has a source and an entry, and with weights a place and a weight. Buffers grow by half.
  const std::uint64_t hit_bytes = share.graph.weighted() ? 30 : 12;
  const std::uint64_t hits = std::min<std::uint64_t>(share.edges, kChunkEdges) * thread_count() +
                             std::min(share.edges, share.hub_in_edges);
  return TargetIndex::footprint(share) + Footprint{.reserve_bytes = hits * hit_bytes};
}

std::span<const std::uint32_t> Refiner::next_chunk(std::span<const std::uint32_t> rows) const {
  std::size_t count = 0;
  for (std::size_t edges = 0; count < rows.size() && edges < kChunkEdges; ++count) {
    if (rows[count] != kAbsent) edges += index_.edges().degree(rows[count]);
  }
  return rows.first(count);
}

template <bool kWeighted>
void Refiner::find_hits(std::span<const std::uint32_t> rows, const BitFilter visited,
                        BlockSpace& edges, Space& space) const {
  // The lists lie all over memory, so the prefetches run ahead from one into the next.
  const bool in_memory =
      index_.edges().residence() == Residence::kMemory && index_.edges().blocks().size() == 1;
  const EdgeBlock all = in_memory ? index_.edges().block(0, edges) : EdgeBlock{};
  space.lines.clear();
  std::size_t most_hits = 0;
  for (const std::uint32_t row : rows) {
    if (row == kAbsent) continue;
    const std::uint32_t degree = index_.edges().degree(row);
    most_hits += degree;
    const std::uint32_t** line = space.lines.extend((degree + kLineEdges - 1) / kLineEdges);
    for (std::uint32_t i = 0; i < degree; i += kLineEdges) {
      *line++ = in_memory ? all.neighbors + all.begin(row) + std::min(i + kLineEdges, degree) - 1
                          : nullptr;
    }
    if (in_memory) prefetch(all.neighbors + all.begin(row));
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
  for (const std::uint32_t row : rows) {
    if (row != kAbsent && index_.edges().degree(row) > 0) {
      const EdgeBlock block = in_memory ? all : index_.edges().row(row, edges);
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

void Refiner::tally_senders(std::span<const Visit> visits, bool all_hits_known, Tally& tally,
                            Space& space) const {
  // Hubs' in-edges come from most of the visited vertices, and then a filter would save nothing.
  if (all_hits_known && space.hits.size() < visits.size()) {
    const BitFilter hit(space.filter, visits.size());
    for (const std::uint32_t source : space.hits) hit.insert(source);
    space.senders.resize(visits.size());
    Visit* out = space.senders.data();
    for (const Visit& visit : visits) {
      *out = visit;
      out += hit.may_contain(raw(visit.vertex));
    }
    space.senders.truncate(out);
    visits = space.senders;
  }
  tally.reset(visits.size());
  tally.add(visits);

  const EdgeSampler& sampler = *context_.sampler;
  const bool weighted = sampler.weighted();
  const double damping = 1 - context_.options.restart;
  const std::uint32_t size = tally.size();
  const auto row_of = [&](std::uint32_t entry) {
    return raw(context_.graph.local(tally.vertices().vertex(entry)));
  };
  // A last flow of nothing serves the hits that were not visited after all.
  if (weighted) {
    space.weighted_flows.resize(size + 1);
    space.weighted_flows[size] = {0, 0, std::numeric_limits<double>::max()};
  } else {
    space.flows.resize(size + 1);
    space.flows[size] = {};
  }
  const auto fetch = [&](std::size_t entry) { sampler.prefetch_out_weight(row_of(entry)); };
  with_prefetch(size, fetch, [&](std::size_t entry) {
    const double out_weight = sampler.out_weight(row_of(entry));
    const double divisor = out_weight > 0 ? out_weight : 1;
    // As floats, the sums are the same whether or not the log was tallied before.
    const double mass = static_cast<float>(tally[entry].mass) * damping;
    const double deviation = static_cast<float>(tally[entry].deviation) * damping;
    if (weighted) {
      space.weighted_flows[entry] = {mass, deviation, divisor};
    } else {
      space.flows[entry] = {static_cast<Mass>(mass / divisor),
                            static_cast<Mass>(deviation / divisor)};
    }
  });
}

bool Refiner::fill_table(const VertexTable& senders, Space& space) const {
  if (tables_.bytes() == 0) return false;
  if (space.entry_by_slot.empty())
    space.entry_by_slot.assign(context_.graph.local_count(), kNoEntry);
  for (std::uint32_t entry = 0; entry < senders.size(); ++entry) {
    space.entry_by_slot[raw(context_.graph.local(senders.vertex(entry)))] = entry;
  }
  return true;
}

template <bool kWeighted>
void Refiner::add_up_hits(Space& space, auto entry_of) {
  const VisitSum* const flows = space.flows.data();
  std::size_t hit = 0;
  for (const std::size_t end : space.hit_ends) {
    VisitSum sum;
    for (; hit < end; ++hit) {
      if constexpr (kWeighted) {
        const WeightedFlow& flow = space.weighted_flows[entry_of(hit)];
        const double share = space.hit_weights[hit] / flow.out_weight;
        sum += {static_cast<Mass>(flow.mass * share), static_cast<Mass>(flow.deviation * share)};
      } else {
        sum += flows[entry_of(hit)];
      }
    }
    space.inflows.push_back(sum);
  }
}

// Few visited vertices have an edge to a candidate. Two filters find them, so that only they are
// tallied and looked up.
std::span<const VisitSum> Refiner::sum_inflows(VisitLog& log,
                                               std::span<const VertexNumber> candidates) {
  Workspace& shared = context_.workspaces.mine();
  Space& space = spaces_.mine();
  space.rows.clear();
  for (const VertexNumber vertex : candidates) {
    const std::uint32_t row = index_.row_of(raw(vertex));
    if (row != kAbsent) prefetch_offsets(index_.edges().arrays().offsets.data(), row);
    space.rows.push_back(row);
  }
  const std::span<const Visit> visits = log.view(shared.visits);
  const BitFilter visited(space.filter, visits.size());
  for (const Visit& visit : visits) visited.insert(raw(visit.vertex));
  const bool weighted = context_.sampler->weighted();
  const auto add_up = [&](auto entry_of) {
    weighted ? add_up_hits<true>(space, entry_of) : add_up_hits<false>(space, entry_of);
  };
  const VertexTable& senders = shared.tally.vertices();
  bool by_slot = false;
  space.inflows.clear();
  for (std::span<const std::uint32_t> rest = space.rows; !rest.empty();) {
    const bool first = rest.size() == space.rows.size();
    const std::span<const std::uint32_t> chunk = next_chunk(rest);
    rest = rest.subspan(chunk.size());
    weighted ? find_hits<true>(chunk, visited, shared.edges.edges, space)
             : find_hits<false>(chunk, visited, shared.edges.edges, space);
    if (first) tally_senders(visits, rest.empty(), shared.tally, space);
    // The chunks to come are likely to have as many.
    const std::size_t hits = space.hits.size() * (1 + rest.size() / chunk.size());
    by_slot = by_slot || (hits >= kHitsPerEntry * senders.size() && fill_table(senders, space));
    if (by_slot) {
      add_up([table = space.entry_by_slot.data(), hits = space.hits.data(), absent = senders.size(),
              first_number = context_.graph.first_number()](std::size_t hit) {
        return std::min<std::uint32_t>(table[hits[hit] - first_number], absent);
      });
    } else {
      space.entries.resize(space.hits.size());
      senders.find(space.hits, space.entries.data());
      add_up([entries = space.entries.data()](std::size_t hit) { return entries[hit]; });
    }
  }
  for (std::uint32_t entry = 0; by_slot && entry < senders.size(); ++entry) {
    space.entry_by_slot[raw(context_.graph.local(senders.vertex(entry)))] = kNoEntry;
  }
  log.clear();
  return space.inflows;
}

}  // namespace graphbsp::ppr
