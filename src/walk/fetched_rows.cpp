#include "src/walk/fetched_rows.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/core/sort.hpp"

namespace graphbsp {

// Ranks own rising runs of numbers, so the answers arrive in the order of the sorted questions.
FetchedRows::FetchedRows(const Graph& graph, Buffer<std::uint32_t> wanted, bool with_weights)
    : vertices_(std::move(wanted)), offsets_(1, 0) {
  Communicator& comm = graph.comm();
  sort_keys(vertices_);
  vertices_.truncate(std::unique(vertices_.begin(), vertices_.end()));
  Outbox<std::uint32_t> questions(comm);
  for (const std::uint32_t vertex : vertices_) {
    questions.to(graph.placement().owner(VertexNumber{vertex})).push_back(vertex);
  }
  const Inbox<std::uint32_t> asked = exchange_all(comm, questions);

  Outbox<std::uint32_t> counts(comm);
  Outbox<std::uint32_t> neighbors(comm);
  Outbox<Weight> weights(comm);
  BlockSpace space;
  for (int rank = 0; rank < comm.size(); ++rank) {
    const std::span<const std::uint32_t> vertices = asked.from(rank);
    with_prefetch(
        vertices.size(),
        [&](std::size_t i) { graph.out_edges().prefetch_row(vertices[i] - graph.first_number()); },
        [&](std::size_t i) {
          const std::uint32_t row = vertices[i] - graph.first_number();
          const EdgeBlock block = graph.out_edges().row(row, space);
          counts.to(rank).push_back(block.degree(row));
          neighbors.to(rank).append(block.neighbors_of(row));
          for (std::uint32_t edge = 0; with_weights && edge < block.degree(row); ++edge) {
            weights.to(rank).push_back(block.weight(edge));
          }
        });
  }
  const Inbox<std::uint32_t> answered = exchange_all(comm, counts);
  for (const std::uint32_t degree : answered.records) offsets_.push_back(offsets_.back() + degree);
  neighbors_ = exchange_all(comm, neighbors).records;
  if (with_weights) weights_ = exchange_all(comm, weights).records;
}

Buffer<std::uint32_t> FetchedRows::degrees(const Graph& graph,
                                           std::span<const std::uint32_t> vertices) {
  return ask_owners(
      graph.comm(), vertices,
      [&](std::uint32_t vertex) { return graph.placement().owner(VertexNumber{vertex}); },
      [&](std::uint32_t vertex) {
        return graph.out_edges().degree(vertex - graph.first_number());
      });
}

std::uint64_t FetchedRows::affordable_edges(bool with_weights) {
  // An edge is held by its owner too, in a buffer that grows, and owners are asked unevenly.
  constexpr std::uint64_t kCopies = 8;
  return memory::Grant(SIZE_MAX).bytes() / kCopies /
         (sizeof(std::uint32_t) + (with_weights ? sizeof(Weight) : 0));
}

FetchedRows::Row FetchedRows::operator[](std::uint32_t vertex) const {
  const std::size_t i =
      std::lower_bound(vertices_.begin(), vertices_.end(), vertex) - vertices_.begin();
  return {neighbors_.span().subspan(offsets_[i], offsets_[i + 1] - offsets_[i]),
          weights_.empty() ? nullptr : weights_.data() + offsets_[i]};
}

}  // namespace graphbsp
