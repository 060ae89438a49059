#include "src/io/formats/edge_sink.hpp"

#include <fmt/format.h>

#include "src/io/names/order_names.hpp"

namespace graphbsp {
namespace {

/// Long names end a batch early.
constexpr std::size_t kBatchTextBytes = kMiB;

std::string_view text_of(const fmt::format_int& number) { return {number.data(), number.size()}; }

}  // namespace

VertexId EdgeSink::enter(std::string_view name, int side) {
  return VertexId{batch_.add(bipartite_ ? side_prefix(side) : '\0', name)};
}

void EdgeSink::add(std::string_view source, std::string_view target, Weight weight) {
  const bool same_source = count_ > 0 && source == last_source_;
  const VertexId from = same_source ? edges_[count_ - 1].source : enter(source, 0);
  if (!same_source) last_source_ = source;
  push({from, enter(target, 1)}, weight);
  if (batch_.bytes() > kBatchTextBytes) flush();
}

void EdgeSink::spell_out(VertexId source, VertexId target, Weight weight) {
  add(text_of(fmt::format_int(raw(source))), text_of(fmt::format_int(raw(target))), weight);
}

void EdgeSink::note(VertexId vertex, Role role) {
  vertices_.push_back(vertex);
  if (role == Role::kStart) starts_.push_back(vertex);
  if (vertices_.size() == EdgeLog::kBatchEdges || batch_.bytes() > kBatchTextBytes) flush();
}

void EdgeSink::add_vertex(VertexId vertex, int side, Role role) {
  if (names_ == nullptr) return note(vertex, role);
  add_vertex(text_of(fmt::format_int(raw(vertex))), side, role);
}

void EdgeSink::add_vertex(std::string_view vertex, int side, Role role) {
  note(enter(vertex, side), role);
}

void EdgeSink::flush() {
  const std::span<Edge> edges = edges_.span().first(count_);
  if (names_ != nullptr) {
    names_->number(batch_, numbers_);
    for (Edge& edge : edges) edge = {numbers_[raw(edge.source)], numbers_[raw(edge.target)]};
    for (VertexId& vertex : vertices_) vertex = numbers_[raw(vertex)];
    for (VertexId& vertex : starts_.span().subspan(starts_flushed_)) vertex = numbers_[raw(vertex)];
  }
  log_->add(edges, weights_.span().first(weighted_ ? count_ : 0));
  log_->add_vertices(vertices_);
  count_ = 0;
  vertices_.clear();
  starts_flushed_ = starts_.size();
}

}  // namespace graphbsp
