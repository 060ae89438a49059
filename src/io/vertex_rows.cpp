// Round by round, each rank is sent a range of ids, reads their rows, and sends those back.
#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/sort.hpp"
#include "graphbsp/io/matrix_file.hpp"
#include "src/io/result/id_order.hpp"

namespace graphbsp {
namespace {

/// What a rank reads in a round.
constexpr std::uint64_t kRoundFloats = 1 << 18;
/// An id and its sort key take the room of so many floats.
constexpr std::uint64_t kRowOverhead = 8;

/// Collective. The rows of the ids that this rank was sent, in the order of their arrival.
Buffer<float> read_rows_of(std::span<const VertexId> ids, const MatrixFile& matrix,
                           Communicator& comm, std::uint64_t& rows_read) {
  Buffer<WideKey> by_id(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) by_id[i] = {i, static_cast<std::uint64_t>(ids[i])};
  sort_keys(by_id);
  const Buffer<float> in_file = matrix.read(comm.allot(ids.size(), rows_read), ids.size());
  const std::size_t width = matrix.columns();
  Buffer<float> rows(in_file.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    std::copy_n(&in_file[i * width], width, &rows[by_id[i].low * width]);
  }
  return rows;
}

}  // namespace

void read_vertex_rows(
    const Graph& graph, const MatrixFile& matrix,
    const std::function<void(std::span<const Vertex>, std::span<const float>)>& receive) {
  Communicator& comm = graph.comm();
  std::uint64_t rows_read = 0;
  std::vector<Buffer<Vertex>> by_reader;
  Outbox<VertexId> requests(comm);
  Inbox<float> arrived;
  for (IdOrder rounds(graph, kRoundFloats / (matrix.columns() + kRowOverhead) + 1);
       !rounds.done();) {
    rounds.next_round(by_reader);
    Buffer<Vertex> vertices;
    for (int rank = 0; rank < comm.size(); ++rank) {
      std::ranges::sort(by_reader[rank], {}, [&](Vertex vertex) { return graph.id(vertex); });
      for (const Vertex vertex : by_reader[rank]) requests.to(rank).push_back(graph.id(vertex));
      vertices.append(by_reader[rank]);
    }
    const Inbox<VertexId> asked = exchange_all(comm, requests);
    const Buffer<float> rows = read_rows_of(asked.records, matrix, comm, rows_read);
    std::vector<Parcel> parcels(comm.size());
    for (int rank = 0; rank < comm.size(); ++rank) {
      const auto theirs = rows.span().subspan(asked.first_from[rank] * matrix.columns(),
                                              asked.from(rank).size() * matrix.columns());
      parcels[rank] = {rank, std::as_bytes(theirs)};
    }
    exchange_into(comm, parcels, arrived);
    if (!vertices.empty()) receive(vertices, arrived.records);
  }
}

}  // namespace graphbsp
