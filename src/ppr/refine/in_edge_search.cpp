#include "src/ppr/refine/in_edge_search.hpp"

#include <algorithm>
#include <limits>

namespace graphbsp::ppr {
namespace {

constexpr std::uint32_t kLineEdges = kCacheLine / sizeof(std::uint32_t);
constexpr std::size_t kLinesAhead = 64;
/// From so many hits for each sender, a table by slot is quicker than hashing.
constexpr std::size_t kHitsPerEntry = 4;
/// Candidates are taken in chunks of about this many in-edges, which bounds the memory for hits.
constexpr std::size_t kChunkEdges = 1 << 16;
constexpr std::uint32_t kNoEntry = UINT32_MAX;

std::size_t rows_in_chunk(const Adjacency& in_edges, std::span<const TargetIndex::Found> rows) {
  std::size_t count = 0;
  for (std::size_t edges = 0; count < rows.size() && edges < kChunkEdges; ++count) {
    edges += in_edges.degree(rows[count].row);
  }
  return count;
}

}  // namespace

Footprint InEdgeSearch::footprint(const GraphShare& share) {
  // A hit has a source and an entry, and with weights a place and a weight. Buffers grow by half.
  const std::uint64_t hit_bytes = share.graph.weighted() ? 30 : 12;
  const std::uint64_t hits = std::min<std::uint64_t>(share.edges, kChunkEdges) * thread_count() +
                             std::min(share.edges, share.hub_in_edges);
  return {.reserve_bytes = hits * hit_bytes};
}

template <bool kWeighted>
void InEdgeSearch::find_hits(const Adjacency& in_edges, Rows rows, const BitFilter visited,
                             BlockSpace& edges) {
  // The lists lie all over memory, so the prefetches run ahead from one into the next.
  const bool in_memory =
      in_edges.residence() == Residence::kMemory && in_edges.blocks().size() == 1;
  const EdgeBlock all = in_memory ? in_edges.block(0, edges) : EdgeBlock{};
  lines_.clear();
  std::size_t most_hits = 0;
  for (const auto [place, row] : rows) {
    const std::uint32_t degree = in_edges.degree(row);
    most_hits += degree;
    const std::uint32_t** line = lines_.extend((degree + kLineEdges - 1) / kLineEdges);
    for (std::uint32_t i = 0; i < degree; i += kLineEdges) {
      *line++ = in_memory ? all.neighbors + all.begin(row) + std::min(i + kLineEdges, degree) - 1
                          : nullptr;
    }
    if (in_memory) prefetch(all.neighbors + all.begin(row));
  }
  std::fill_n(lines_.extend(kLinesAhead), kLinesAhead, nullptr);
  const std::uint32_t* const* ahead = lines_.data();
  for (std::size_t i = 0; i < kLinesAhead; ++i) prefetch(*ahead++);

  hits_.resize(most_hits + 1);
  places_.resize(kWeighted ? most_hits + 1 : 0);
  hit_weights_.clear();
  hit_ends_.clear();
  std::uint32_t* const hits = hits_.data();
  std::uint32_t* const places = places_.data();
  std::size_t count = 0;
  for (const auto [place, row] : rows) {
    if (in_edges.degree(row) > 0) {
      const EdgeBlock block = in_memory ? all : in_edges.row(row, edges);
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
        std::size_t hit = hit_weights_.size();
        for (Weight* out = hit_weights_.extend(count - hit); hit < count; ++hit)
          *out++ = block.weight(places[hit]);
      }
    }
    hit_ends_.push_back(count);
  }
  hits_.resize(count);
}

std::span<const Visit> InEdgeSearch::likely_senders(std::span<const Visit> visits) {
  // Hubs' in-edges come from most of the visited vertices, and then a filter would save nothing.
  if (hits_.size() >= visits.size()) return visits;
  const BitFilter hit(filter_, visits.size());
  for (const std::uint32_t source : hits_) hit.insert(source);
  sender_visits_.resize(visits.size());
  Visit* out = sender_visits_.data();
  for (const Visit& visit : visits) {
    *out = visit;
    out += hit.may_contain(raw(visit.vertex));
  }
  sender_visits_.truncate(out);
  return sender_visits_;
}

void InEdgeSearch::compute_flows(const Context& context, std::span<const Visit> senders) {
  const EdgeSampler& sampler = *context.sampler;
  const double damping = 1 - context.options.restart;
  const auto row_of = [senders, first = context.graph.first_number()](std::size_t i) {
    return raw(senders[i].vertex) - first;
  };
  // The filter's false positives map to a last, zero flow, so summing needs no branch.
  if (sampler.weighted()) {
    flows_.resize(senders.size() + 1);
    flows_.back() = {0, 0, std::numeric_limits<double>::max()};
    with_prefetch(
        senders.size(), [&](std::size_t i) { sampler.prefetch_out_weight(row_of(i)); },
        [&](std::size_t i) {
          flows_[i] = Flow::from(senders[i], damping, sampler.out_weight(row_of(i)));
        });
    return;
  }
  even_flows_.resize(senders.size() + 1);
  even_flows_.back() = {};
  const std::uint32_t* const offsets = sampler.edges().arrays().offsets.data();
  with_prefetch(
      senders.size(), [=](std::size_t i) { prefetch_offsets(offsets, row_of(i)); },
      [=, flows = even_flows_.data()](std::size_t i) {
        const std::uint32_t degree = offsets[row_of(i) + 1] - offsets[row_of(i)];
        flows[i] = Flow::from(senders[i], damping, degree).along_each_edge();
      });
}

template <bool kWeighted>
void InEdgeSearch::add_up_hits(Rows rows, Buffer<VisitSum>& inflows, auto entry_of) const {
  const VisitSum* const even_flows = even_flows_.data();
  std::size_t hit = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    VisitSum sum;
    for (const std::size_t end = hit_ends_[i]; hit < end; ++hit) {
      sum += kWeighted ? flows_[entry_of(hit)].along(hit_weights_[hit]) : even_flows[entry_of(hit)];
    }
    inflows[rows[i].place] = sum;
  }
}

// The table has an entry for each local vertex, so it is built only once that many hits have been
// looked up without it.
bool InEdgeSearch::has_table(const Graph& graph, std::size_t hits) {
  hits_without_table_ += hits;
  if (entry_by_slot_.empty() && hits_without_table_ >= graph.local_count()) {
    entry_by_slot_.assign(graph.local_count(), kNoEntry);
  }
  return !entry_by_slot_.empty();
}

// Few visited vertices have an edge to a candidate. Two filters find them, so that only they are
// looked up.
void InEdgeSearch::sum_inflows(Context& context, const TargetIndex& index, bool may_use_table,
                               std::span<const Visit> visits,
                               std::span<const VertexNumber> candidates,
                               Buffer<VisitSum>& inflows) {
  const Graph& graph = context.graph;
  const Adjacency& in_edges = index.edges();
  BlockSpace& edges = context.workspaces.mine().edges.edges;
  index.find(candidates, rows_);
  const BitFilter visited(filter_, visits.size());
  for (const Visit& visit : visits) visited.insert(raw(visit.vertex));
  const bool weighted = context.sampler->weighted();
  std::span<const Visit> senders;
  const auto set_table = [&](bool filled) {
    for (std::uint32_t entry = 0; entry < senders.size(); ++entry) {
      entry_by_slot_[raw(graph.local(senders[entry].vertex))] = filled ? entry : kNoEntry;
    }
  };
  bool by_slot = false;
  inflows.assign(candidates.size(), {});
  for (Rows rest = rows_; !rest.empty();) {
    const bool first = rest.size() == rows_.size();
    const Rows chunk = rest.first(rows_in_chunk(in_edges, rest));
    const auto add_up = [&](auto entry_of) {
      weighted ? add_up_hits<true>(chunk, inflows, entry_of)
               : add_up_hits<false>(chunk, inflows, entry_of);
    };
    rest = rest.subspan(chunk.size());
    weighted ? find_hits<true>(in_edges, chunk, visited, edges)
             : find_hits<false>(in_edges, chunk, visited, edges);
    if (first) {
      senders = rest.empty() ? likely_senders(visits) : visits;
      compute_flows(context, senders);
      // The chunks to come are likely to have as many.
      const std::size_t hits = hits_.size() * (1 + rest.size() / chunk.size());
      by_slot = may_use_table && hits >= kHitsPerEntry * senders.size() && has_table(graph, hits);
      by_slot ? set_table(true) : senders_.build(senders);
    }
    if (by_slot) {
      add_up([table = entry_by_slot_.data(), hits = hits_.data(), absent = senders.size(),
              first_number = graph.first_number()](std::size_t hit) {
        return std::min<std::uint32_t>(table[hits[hit] - first_number], absent);
      });
    } else {
      entries_.resize(hits_.size());
      senders_.find(hits_, entries_.data());
      add_up([entries = entries_.data()](std::size_t hit) { return entries[hit]; });
    }
  }
  if (by_slot) set_table(false);
}

}  // namespace graphbsp::ppr
