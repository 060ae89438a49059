#include "graphbsp/vertex/frontier.hpp"

namespace graphbsp {

Frontier::Size Frontier::size() const {
  Votes mine;
  for (std::size_t thread = 0; thread < parts_.size(); ++thread) {
    mine.sum[0] += parts_[thread].count;
    mine.sum[1] += parts_[thread].edges;
  }
  const Votes all = graph_.comm().vote(mine);
  return {all.sum[0], all.sum[1]};
}

void Frontier::take(Buffer<Vertex>& vertices) {
  std::size_t count = 0;
  parts_.for_each([&](const Part& part) { count += part.count; });
  vertices.clear();
  vertices.reserve(count);
  if (count <= list_limit()) {
    parts_.for_each([&](const Part& part) { vertices.append(part.list); });
  } else {
    Vertex* out = vertices.extend(count);
    members_.for_each([&](std::uint32_t slot) { *out++ = Vertex{slot}; });
  }
  clear();
}

void Frontier::clear() {
  parts_.for_each([&](Part& part) {
    if (part.count > part.list.size()) members_.clear();
    for (const Vertex vertex : part.list) members_.reset(raw(vertex));
    part.list.clear();
    part.count = part.edges = 0;
  });
}

}  // namespace graphbsp
