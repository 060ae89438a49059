#include "src/ppr/reduce/finished_rows.hpp"

namespace graphbsp::ppr {

// A row travels as its head, its ids and its scores, padded to keep the next head aligned.
std::size_t FinishedRows::record_bytes() const {
  return sizeof(Head) + sent_ * sizeof(VertexId) + (sent_ + sent_ % 2) * sizeof(float);
}

void FinishedRows::begin(std::size_t rows) {
  std::vector<std::uint32_t> bounds(comm_.size() + 1);
  for (int rank = 0; rank <= comm_.size(); ++rank)
    bounds[rank] = share_begin(rows, rank, comm_.size());
  shares_ = RangeIndex(std::move(bounds));
  const std::size_t count = shares_.end(comm_.rank()) - shares_.begin(comm_.rank());
  mine_ = {shares_.begin(comm_.rank()), Buffer<VertexId>(count * top_), Buffer<float>(count * top_),
           Buffer<double>(count), Buffer<float>(count)};
}

std::size_t FinishedRows::store(const Head& head) {
  const std::size_t place = head.row - mine_.first_row;
  mine_.visits[place] = head.visits;
  mine_.precision[place] = static_cast<float>(head.precision);
  return place;
}

void FinishedRows::add(const Head& head, std::span<const Candidate> ranked) {
  const int writer = static_cast<int>(shares_.find(head.row));
  if (writer == comm_.rank()) {
    const std::size_t place = store(head);
    return fill_row(ranked, top_, &mine_.vertices[place * top_], &mine_.scores[place * top_]);
  }
  auto* record = reinterpret_cast<Head*>(outbox_.to(writer).extend(record_bytes()));
  *record = head;
  auto* vertices = reinterpret_cast<VertexId*>(record + 1);
  fill_row(ranked, sent_, vertices, reinterpret_cast<float*>(vertices + sent_));
}

void FinishedRows::deliver() {
  const auto receive = [&](int, std::span<const std::byte> bytes) {
    for (; !bytes.empty(); bytes = bytes.subspan(record_bytes())) {
      const auto* head = reinterpret_cast<const Head*>(bytes.data());
      const auto* vertices = reinterpret_cast<const VertexId*>(head + 1);
      const std::size_t place = store(*head);
      const auto* scores = reinterpret_cast<const float*>(vertices + sent_);
      fill_row({}, top_ - sent_, std::copy_n(vertices, sent_, &mine_.vertices[place * top_]),
               std::copy_n(scores, sent_, &mine_.scores[place * top_]));
    }
  };
  comm_.exchange(outbox_.parcels(), record_bytes(), {.expect = {}, .receive = receive});
  outbox_.clear();
}

}  // namespace graphbsp::ppr
