#include "src/ppr/refine/out_edge_scan.hpp"

#include <algorithm>

#include "src/ppr/refine/flow.hpp"

namespace graphbsp::ppr {
namespace {

constexpr std::size_t kBatchHits = 1024;
constexpr std::size_t kRowsAhead = 24;
/// A binary search of a row costs about as much as reading this many of its edges.
constexpr std::size_t kEdgesPerSearch = 128;
constexpr std::size_t kLongestScan = 1 << 15;  // bounds the memory for hits
/// Nearly all edges lead to no candidate, so the filter is made this many times sparser than usual.
constexpr std::size_t kFilterSlack = 8;

}  // namespace

void OutEdgeScan::search_long_row(const EdgeBlock& edges, std::uint32_t sender) {
  const Row row = rows_[sender];
  for (std::uint32_t entry = 0; entry < candidates_.size(); ++entry) {
    const auto [first, end] = std::equal_range(
        edges.neighbors + row.begin, edges.neighbors + row.end, raw(candidates_.vertex(entry)));
    for (const std::uint32_t* edge = first; edge < end; ++edge) {
      hits_.push_back({sender, static_cast<std::uint32_t>(edge - edges.neighbors)});
    }
  }
}

std::size_t OutEdgeScan::find_hits(const EdgeBlock& edges, std::size_t sender,
                                   const BitFilter filter) {
  const std::uint32_t* const targets = edges.neighbors;
  const Row* const rows = rows_.data();
  const std::size_t row_count = rows_.size() - kRowsAhead;
  const std::size_t longest = std::min(kEdgesPerSearch * candidates_.size(), kLongestScan);
  hits_.clear();
  hits_.resize(kBatchHits + longest);
  Hit* const hits = hits_.data();
  std::size_t count = 0;
  std::uint64_t read = 0;
  for (; sender < row_count && count < kBatchHits; ++sender) {
    const Row ahead = rows[sender + kRowsAhead];
    prefetch(targets + ahead.begin);
    prefetch(targets + ahead.begin + (ahead.end - ahead.begin) / 2);
    prefetch(targets + ahead.end - (ahead.end > 0));
    const Row row = rows[sender];
    if (row.end - row.begin > longest) [[unlikely]] {
      hits_.resize(count);
      search_long_row(edges, sender);
      edges_read_ += read + longest;
      return sender + 1;
    }
    read += row.end - row.begin;
    for (std::uint32_t edge = row.begin; edge < row.end; ++edge) {
      hits[count] = {static_cast<std::uint32_t>(sender), edge};
      count += filter.may_contain(targets[edge]);
    }
  }
  hits_.resize(count);
  edges_read_ += read;
  return sender;
}

void OutEdgeScan::add_up_hits(const Context& context, const EdgeBlock& edges,
                              std::span<const Visit> visits) {
  const EdgeSampler& sampler = *context.sampler;
  const bool weighted = sampler.weighted();
  const double damping = 1 - context.options.restart;
  const auto row_of = [&](const Hit& hit) {
    return raw(context.graph.local(visits[hit.sender].vertex));
  };
  targets_.resize(hits_.size());
  entries_.resize(hits_.size());
  for (std::size_t i = 0; i < hits_.size(); ++i) {
    targets_[i] = edges.neighbors[hits_[i].edge];
    if (weighted) sampler.prefetch_out_weight(row_of(hits_[i]));
  }
  candidates_.find(targets_, entries_.data());
  for (std::size_t i = 0; i < hits_.size(); ++i) {
    const Hit hit = hits_[i];
    const Visit& visit = visits[hit.sender];
    const Row row = rows_[hit.sender];
    sums_[entries_[i]] += weighted
                              ? Flow::from(visit, damping, sampler.out_weight(row_of(hit)))
                                    .along(edges.weight(hit.edge))
                              : Flow::from(visit, damping, row.end - row.begin).along_each_edge();
  }
}

std::uint64_t OutEdgeScan::sum_inflows(Context& context, std::span<const Visit> visits,
                                       std::span<const VertexNumber> candidates,
                                       Buffer<VisitSum>& inflows) {
  const SamplerBlock edges = context.sampler->block(0, context.workspaces.mine().edges);
  const auto row_of = [&, first = context.graph.first_number()](std::size_t i) {
    return raw(visits[i].vertex) - first;
  };
  rows_.resize(visits.size() + kRowsAhead);
  std::fill_n(rows_.end() - kRowsAhead, kRowsAhead, Row{});
  with_prefetch(
      visits.size(), [&](std::size_t i) { edges.prefetch_row(row_of(i)); },
      [&, rows = rows_.data()](std::size_t i) {
        rows[i] = {edges.begin(row_of(i)), edges.end(row_of(i))};
      });
  for (std::size_t i = 0; i < kRowsAhead; ++i) prefetch(edges.neighbors + rows_[i].begin);

  const BitFilter filter(filter_, kFilterSlack * candidates.size());
  for (const VertexNumber vertex : candidates) filter.insert(raw(vertex));
  candidates_.reset(2 * candidates.size());
  candidate_entries_.resize(candidates.size());
  candidates_.add(records_in<std::uint32_t>(std::as_bytes(candidates)), candidate_entries_.data());
  sums_.assign(candidates_.size() + 1, {});

  edges_read_ = 0;
  for (std::size_t sender = 0; sender < visits.size();) {
    sender = find_hits(edges, sender, filter);
    add_up_hits(context, edges, visits);
  }
  inflows.resize(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) inflows[i] = sums_[candidate_entries_[i]];
  return edges_read_;
}

}  // namespace graphbsp::ppr
