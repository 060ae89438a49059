#include "src/io/formats/edge_sink.hpp"

#include <fmt/format.h>

#include <algorithm>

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
  if (source == last_source_) return add_next_target(target, weight);
  last_source_ = source;
  push_named(enter(source, 0), target, weight);
}

void EdgeSink::add_next_target(std::string_view target, Weight weight) {
  push_named(count_ > 0 ? edges_[count_ - 1].source : enter(last_source_, 0), target, weight);
}

void EdgeSink::push_named(VertexId source, std::string_view target, Weight weight) {
  push({source, enter(target, 1)}, weight);
  if (batch_.bytes() > kBatchTextBytes) flush();
}

void EdgeSink::add(const std::int64_t* sources, const std::int64_t* targets,
                   std::span<const Weight> weights) {
  if (names_ != nullptr || count_ + weights.size() > EdgeLog::kBatchEdges) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      add(VertexId{sources[i]}, VertexId{targets[i]}, weights[i]);
    }
    return;
  }
  Edge* const edges = &edges_[count_];
  for (std::size_t i = 0; i < weights.size(); ++i) {
    edges[i] = {VertexId{sources[i]}, VertexId{targets[i]}};
  }
  if (weighted_) std::ranges::copy(weights, &weights_[count_]);
  count_ += weights.size();
  if (count_ == EdgeLog::kBatchEdges) flush();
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
