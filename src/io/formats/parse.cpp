#include "src/io/formats/parse.hpp"

#include <bit>
#include <cstring>

namespace graphbsp {

static_assert(std::endian::native == std::endian::little);

void parse(Parsing& piece) {
  if (record_bytes(piece.plan.format) > 0) return parse_records(piece);
  is_adjacency(piece.plan.format) ? parse_adjacency(piece) : parse_table(piece);
}

void parse_records(Parsing& piece) {
  const std::size_t stride = record_bytes(piece.plan.format);
  const std::size_t count = piece.text.size() / stride;
  const bool weighted = piece.plan.weighted;
  for (std::size_t i = 0; i < count; ++i) {
    struct {
      std::uint32_t source;
      std::uint32_t target;
      float weight;
    } record{};
    std::memcpy(&record, piece.text.data() + i * stride, sizeof record);
    Weight weight = 1;
    if (weighted) {
      piece.lines = i;
      weight = piece.weight([&] { return checked_weight(record.weight); });
    }
    piece.sink.add(VertexId{record.source}, VertexId{record.target}, weight);
  }
  piece.tally.edges = piece.lines = count;
  if (count * stride != piece.text.size()) {
    throw BadLine(
        "the data ends inside this record: it is truncated, or not in the format {}, with "
        "{} bytes a record",
        name_of(piece.plan.format), stride);
  }
}

void require_declared(VertexId id, std::uint64_t count) {
  if (raw(id) < 1 || static_cast<std::uint64_t>(raw(id)) > count) {
    throw BadLine("vertex {} is outside 1 to {}, which the header declares", raw(id), count);
  }
}

}  // namespace graphbsp
