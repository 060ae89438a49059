#include "tests/support/vertex_oracles.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace graphbsp::testing {
namespace {

ByVertex all_at(const TestEdges& edges, double value) {
  ByVertex values;
  for (const TestEdge& edge : edges) values[edge.source] = values[edge.target] = value;
  return values;
}

ByVertex own_ids(const TestEdges& edges) {
  ByVertex ids = all_at(edges, 0);
  for (auto& [vertex, id] : ids) id = vertex;
  return ids;
}

}  // namespace

ByVertex pagerank_oracle(const TestEdges& edges, int iterations) {
  ByVertex out_weight = all_at(edges, 0);
  for (const TestEdge& edge : edges) out_weight[edge.source] += edge.weight;
  const double vertices = out_weight.size();
  ByVertex score = all_at(edges, 1 / vertices);
  for (int i = 0; i < iterations; ++i) {
    double stranded = 0;
    for (const auto& [vertex, total] : out_weight) stranded += total == 0 ? score[vertex] : 0;
    ByVertex next = all_at(edges, (0.15 + 0.85 * stranded) / vertices);
    for (const auto& [source, target, weight] : edges) {
      if (weight > 0) next[target] += 0.85 * score[source] * weight / out_weight[source];
    }
    score = next;
  }
  return score;
}

ByVertex dijkstra_oracle(const TestEdges& edges, const Ids& sources) {
  ByVertex distance = all_at(edges, INFINITY);
  std::map<std::int64_t, TestEdges> leaving;
  for (const TestEdge& edge : edges) leaving[edge.source].push_back(edge);
  std::set<std::pair<double, std::int64_t>> queue;
  for (const std::int64_t source : sources) queue.emplace(0, source);
  while (!queue.empty()) {
    const auto [reached, vertex] = queue.extract(queue.begin()).value();
    if (reached >= distance[vertex]) continue;
    distance[vertex] = reached;
    for (const TestEdge& edge : leaving[vertex]) queue.emplace(reached + edge.weight, edge.target);
  }
  return distance;
}

ByVertex bellman_ford_oracle(const TestEdges& edges, const Ids& sources, int hops) {
  ByVertex distance = all_at(edges, INFINITY);
  for (const std::int64_t source : sources) distance[source] = 0;
  for (int hop = 0; hop < hops; ++hop) {
    const ByVertex before = distance;
    for (const auto& [source, target, weight] : edges) {
      distance[target] = std::min(distance[target], before.at(source) + weight);
    }
  }
  return distance;
}

ByVertex wcc_oracle(const TestEdges& edges) {
  ByVertex label = own_ids(edges);
  for (ByVertex before; before != label;) {
    before = label;
    for (const TestEdge& edge : edges) {
      label[edge.source] = label[edge.target] = std::min(label[edge.source], label[edge.target]);
    }
  }
  return label;
}

ByVertex cdlp_oracle(const TestEdges& edges, bool undirected, int iterations) {
  ByVertex label = own_ids(edges);
  for (int i = 0; i < iterations; ++i) {
    std::map<std::int64_t, std::map<double, int>> counts;
    for (const TestEdge& edge : edges) {
      ++counts[edge.target][label[edge.source]];
      if (!undirected) ++counts[edge.source][label[edge.target]];
    }
    for (const auto& [vertex, around] : counts) {
      label[vertex] = std::ranges::max_element(around, {}, [](auto& c) { return c.second; })->first;
    }
  }
  return label;
}

ByVertex lcc_oracle(const TestEdges& edges) {
  std::map<std::int64_t, std::set<std::int64_t>> targets;
  std::map<std::int64_t, std::set<std::int64_t>> neighbors;
  for (const TestEdge& edge : edges) {
    if (edge.source == edge.target) continue;
    targets[edge.source].insert(edge.target);
    neighbors[edge.source].insert(edge.target);
    neighbors[edge.target].insert(edge.source);
  }
  ByVertex coefficient = all_at(edges, 0);
  for (const auto& [vertex, around] : neighbors) {
    double among = 0;
    for (const std::int64_t neighbor : around) {
      for (const std::int64_t target : targets[neighbor]) among += around.count(target);
    }
    if (around.size() > 1) coefficient[vertex] = among / (around.size() * (around.size() - 1));
  }
  return coefficient;
}

}  // namespace graphbsp::testing
