// The hubs' edges are fetched to the rank that has the source's row, and SALSA runs there. Sums go
// in the order of the circle and of each hub's edges, which the graph fixes.
#include "jobs/recommend/salsa.hpp"

#include <algorithm>
#include <numeric>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/walk/sources.hpp"
#include "jobs/recommend/authorities.hpp"
#include "src/ppr/reduce/candidate.hpp"
#include "src/walk/fetched_rows.hpp"

namespace graphbsp {
namespace {

/// An authority that may make the top.
struct Leader {
  VertexNumber vertex;
  float score;
};

/// A round fetches about this many hubs' edges for each thread.
constexpr std::size_t kRoundHubs = 4096;

class Salsa {
 public:
  /// Appends the authorities that may make the top, ties included.
  void rank(const FetchedRows& rows, VertexNumber source, std::span<const VertexNumber> circle,
            std::size_t graph_vertices, const SalsaOptions& options, Buffer<Leader>& leaders) {
    link(rows, circle, graph_vertices);
    const std::uint32_t count = authorities_.size();
    scores_.assign(count + 1, 1.0 / std::max(count, 1U));
    for (std::uint32_t round = 0; round < options.rounds; ++round) {
      if (hubs_.empty() || hubs_.front().edges.weights == nullptr) {
        go_there_and_back<false>();
      } else {
        go_there_and_back<true>();
      }
    }
    leave_out(rows[raw(source)].neighbors);
    leave_out({{raw(source)}});

    values_.resize(count);
    for (std::uint32_t i = 0; i < count; ++i) {
      values_[i] = std::bit_cast<std::uint32_t>(static_cast<float>(scores_[i]));
    }
    sort_keys(values_);
    const auto threshold =
        std::bit_cast<float>(count > options.top ? values_[count - options.top] : 0U);
    for (std::uint32_t i = 0; i < count; ++i) {
      const Leader leader{VertexNumber{authorities_.vertex(i)}, static_cast<float>(scores_[i])};
      if (leader.score > 0 && leader.score >= threshold) leaders.push_back(leader);
    }
  }

 private:
  struct Hub {
    FetchedRows::Row edges;
    double out_weight;
  };

  /// Numbers the authorities, and weighs both ends of the edges.
  void link(const FetchedRows& rows, std::span<const VertexNumber> circle,
            std::size_t graph_vertices) {
    hubs_.clear();
    std::size_t edges = 0;
    for (const VertexNumber hub : circle) {
      hubs_.push_back({rows[raw(hub)], 0});
      edges += hubs_.back().edges.neighbors.size();
    }
    authorities_.reset(edges, graph_vertices);
    entries_.clear();
    entries_.reserve(edges);
    for (const Hub& hub : hubs_)
      authorities_.add(hub.edges.neighbors, entries_.extend(hub.edges.neighbors.size()));
    in_weights_.assign(authorities_.size(), 0);
    const std::uint32_t* entry = entries_.data();
    for (Hub& hub : hubs_) {
      for (std::size_t edge = 0; edge < hub.edges.neighbors.size(); ++edge) {
        hub.out_weight += hub.edges.weight(edge);
        in_weights_[*entry++] += hub.edges.weight(edge);
      }
      checked_total(hub.out_weight);
    }
    if (!hubs_.empty() && hubs_.front().edges.weights != nullptr) {
      for (const double in_weight : in_weights_) checked_total(in_weight);
    }
  }

  /// Each authority shares its score among its hubs, and each hub what it got among its
  /// authorities.
  template <bool kWeighted>
  void go_there_and_back() {
    shares_.resize(in_weights_.size());
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      shares_[i] = in_weights_[i] > 0 ? scores_[i] / in_weights_[i] : 0;
      scores_[i] = 0;
    }
    const std::uint32_t* entries = entries_.data();
    for (const Hub& hub : hubs_) {
      const std::size_t degree = hub.edges.neighbors.size();
      const auto weight = [&](std::size_t edge) { return kWeighted ? hub.edges.weights[edge] : 1; };
      double score = 0;
      for (std::size_t edge = 0; edge < degree; ++edge)
        score += shares_[entries[edge]] * weight(edge);
      const double share = hub.out_weight > 0 ? score / hub.out_weight : 0;
      for (std::size_t edge = 0; edge < degree; ++edge)
        scores_[entries[edge]] += share * weight(edge);
      entries += degree;
    }
  }

  void leave_out(std::span<const std::uint32_t> vertices) {
    entries_.resize(vertices.size());
    authorities_.find(vertices, entries_.data());
    for (const std::uint32_t entry : entries_) scores_[entry] = 0;
  }

  std::vector<Hub> hubs_;
  Authorities authorities_;
  Buffer<std::uint32_t> entries_;  // by edge
  Buffer<double> in_weights_;
  Buffer<double> scores_;  // and a last one for absent vertices
  Buffer<double> shares_;
  Buffer<std::uint32_t> values_;
};

/// Collective: ties are broken by id, which only the owners know.
void append_rows(const Graph& graph, std::span<const Buffer<Leader>> leaders, std::size_t top,
                 RankedRows& result) {
  Buffer<VertexNumber> numbers;
  std::vector<std::size_t> first_id;
  for (const Buffer<Leader>& row : leaders) {
    first_id.push_back(numbers.size());
    VertexNumber* out = numbers.extend(row.size());
    for (const Leader leader : row) *out++ = leader.vertex;
    result.visits.push_back(0);
  }
  const Buffer<VertexId> ids = ids_of(graph, numbers);
  VertexId* const vertices = result.vertices.extend(leaders.size() * top);
  float* const scores = result.scores.extend(leaders.size() * top);
  parallel_for(leaders.size(), [&](std::size_t row) {
    Buffer<ppr::Candidate> ranked(leaders[row].size());
    for (std::size_t i = 0; i < ranked.size(); ++i) {
      ranked[i] = {ids[first_id[row] + i], leaders[row][i].vertex, leaders[row][i].score};
    }
    const auto end = ranked.begin() + std::min(top, ranked.size());
    std::partial_sort(ranked.begin(), end, ranked.end(), ppr::better);
    ppr::fill_row({ranked.begin(), end}, top, vertices + row * top, scores + row * top);
  });
}

/// Collective. How many of the rows, whose vertices begin at `first`, have edges that fit a round.
std::size_t affordable_rows(const Graph& graph, std::span<const std::uint32_t> vertices,
                            std::span<const std::size_t> first) {
  const Buffer<std::uint32_t> degrees = FetchedRows::degrees(graph, vertices);
  const std::uint64_t most_edges = FetchedRows::affordable_edges(graph.facts().weighted());
  std::size_t rows = 0;
  for (std::uint64_t edges = 0; rows + 1 < first.size() && edges <= most_edges; ++rows) {
    edges =
        std::accumulate(degrees.begin() + first[rows], degrees.begin() + first[rows + 1], edges);
  }
  return rows;
}

}  // namespace

Footprint salsa_footprint(const GraphShare& share, const SalsaOptions& options) {
  // An edge is sent, received and given an entry. An authority has a cell, a vertex, three numbers,
  // and may become a leader.
  const std::uint64_t edge_bytes =
      3 * (sizeof(VertexNumber) + (share.graph.weighted() ? 8 : 0)) + 6;
  constexpr std::uint64_t kAuthorityBytes = 64;
  const auto bytes = [&](std::uint64_t edges) {
    return std::min(edges, share.graph.edges) * edge_bytes +
           std::min(edges, thread_count() * share.graph.vertices) * kAuthorityBytes;
  };
  // Hubs are likelier than others to be in a circle.
  const std::uint64_t usual_edges =
      4 * options.circle * (share.graph.edges / (share.graph.vertices + 1) + 1);
  const std::uint64_t usual = bytes(thread_count() * usual_edges);
  constexpr std::uint64_t kHubsInACircle =
      24;  // as large as the largest; smaller ones add up to that
  const std::uint64_t most = bytes(thread_count() * usual_edges + kHubsInACircle * share.hub_edges);
  return {.fixed_bytes = usual + options.top * (sizeof(VertexId) + sizeof(float)),
          .reserve_bytes = most - usual};
}

RankedRows rank_authorities(const Graph& graph, std::span<const VertexId> sources,
                            const RankedRows& circles, const SalsaOptions& options) {
  RankedRows result;
  result.first_row = circles.first_row;
  PerThread<Salsa> solvers;
  const std::size_t round_rows = (kRoundHubs / options.circle + 1) * thread_count();
  while (graph.comm().any(result.size() < sources.size())) {
    std::size_t count = std::min(round_rows, sources.size() - result.size());
    Buffer<VertexId> ids;  // for each row its source, then its circle
    std::vector<std::size_t> first_id{0};
    for (std::size_t row = result.size(); row < result.size() + count; ++row) {
      const auto circle = circles.vertices.span().subspan(row * options.circle, options.circle);
      ids.push_back(sources[row]);
      ids.append({circle.begin(), std::find(circle.begin(), circle.end(), kNoId)});
      first_id.push_back(ids.size());
    }
    const Buffer<VertexNumber> numbers = numbers_of(graph, ids);
    const auto wanted = records_in<std::uint32_t>(std::as_bytes(numbers.span()));
    count = affordable_rows(graph, wanted, first_id);
    const FetchedRows rows(graph, Buffer<std::uint32_t>(wanted.first(first_id[count])),
                           graph.facts().weighted());
    std::vector<Buffer<Leader>> leaders(count);
    parallel_for(count, [&](std::size_t i) {
      const auto row = numbers.span().subspan(first_id[i], first_id[i + 1] - first_id[i]);
      solvers.mine().rank(rows, row.front(), row.subspan(1), graph.facts().vertices, options,
                          leaders[i]);
    });
    append_rows(graph, leaders, options.top, result);
  }
  return result;
}

}  // namespace graphbsp
