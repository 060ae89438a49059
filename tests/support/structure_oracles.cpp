#include "tests/support/structure_oracles.hpp"

#include <algorithm>
#include <set>

namespace graphbsp::testing {
namespace {

using Around = std::map<std::int64_t, std::set<std::int64_t>>;
enum class Way { kForward, kBackward, kBoth };

Around neighbors_of(const TestEdges& edges, Way way) {
  Around around;
  for (const auto& [source, target, weight] : edges) {
    around[source];
    around[target];
    if (source == target) continue;
    if (way != Way::kBackward) around[source].insert(target);
    if (way != Way::kForward) around[target].insert(source);
  }
  return around;
}

/// The vertices in the order in which a depth-first search finishes them.
Ids finishing_order(const Around& forward) {
  Ids order;
  std::set<std::int64_t> seen;
  std::vector<std::pair<std::int64_t, bool>> stack;
  for (const auto& [vertex, targets] : forward) stack.emplace_back(vertex, false);
  while (!stack.empty()) {
    const auto [vertex, finished] = stack.back();
    stack.pop_back();
    if (finished) order.push_back(vertex);
    if (finished || !seen.insert(vertex).second) continue;
    stack.emplace_back(vertex, true);
    for (const std::int64_t target : forward.at(vertex)) stack.emplace_back(target, false);
  }
  return order;
}

}  // namespace

Ids vertices_of(const TestEdges& edges) {
  Ids vertices;
  for (const auto& row : neighbors_of(edges, Way::kForward)) vertices.push_back(row.first);
  return vertices;
}

// Kosaraju's algorithm.
ByVertex scc_oracle(const TestEdges& edges) {
  const Around backward = neighbors_of(edges, Way::kBackward);
  ByVertex component;
  for (Ids order = finishing_order(neighbors_of(edges, Way::kForward)); !order.empty();
       order.pop_back()) {
    if (!component.emplace(order.back(), 0).second) continue;
    Ids members{order.back()};
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (const std::int64_t source : backward.at(members[i])) {
        if (component.emplace(source, 0).second) members.push_back(source);
      }
    }
    const std::int64_t smallest = std::ranges::min(members);
    for (const std::int64_t member : members) component[member] = smallest;
  }
  return component;
}

ByVertex core_oracle(const TestEdges& edges) {
  Around around = neighbors_of(edges, Way::kBoth);
  std::set<std::pair<std::size_t, std::int64_t>> by_degree;
  for (const auto& [vertex, others] : around) by_degree.emplace(others.size(), vertex);
  ByVertex cores;
  for (std::size_t k = 0; !by_degree.empty();) {
    const auto [degree, vertex] = by_degree.extract(by_degree.begin()).value();
    cores[vertex] = k = std::max(k, degree);
    for (const std::int64_t other : around[vertex]) {
      by_degree.erase({around[other].size(), other});
      around[other].erase(vertex);
      by_degree.emplace(around[other].size(), other);
    }
  }
  return cores;
}

ByVertex triangle_oracle(const TestEdges& edges) {
  const Around around = neighbors_of(edges, Way::kBoth);
  ByVertex triangles;
  for (const auto& [vertex, others] : around) {
    double& count = triangles[vertex];
    for (const std::int64_t a : others) {
      for (const std::int64_t b : others) count += a < b && around.at(a).contains(b);
    }
  }
  return triangles;
}

// A long double holds more paths than a double does, on the machines that the tests run on.
ByVertex betweenness_oracle(const TestEdges& edges, const Ids& sources) {
  struct Visit {
    int hops;
    long double paths = 0;
    long double dependency = 0;
  };
  const Around forward = neighbors_of(edges, Way::kForward);
  ByVertex score;
  for (const auto& row : forward) score[row.first] = 0;
  for (const std::int64_t source : sources) {
    std::map<std::int64_t, Visit> visits{{source, {0, 1}}};
    Ids order{source};
    for (std::size_t i = 0; i < order.size(); ++i) {
      const Visit from = visits[order[i]];
      for (const std::int64_t target : forward.at(order[i])) {
        const auto [to, is_new] = visits.emplace(target, Visit{from.hops + 1});
        if (is_new) order.push_back(target);
        if (to->second.hops == from.hops + 1) to->second.paths += from.paths;
      }
    }
    for (; order.size() > 1; order.pop_back()) {
      Visit& from = visits[order.back()];
      for (const std::int64_t target : forward.at(order.back())) {
        const Visit& to = visits[target];
        if (to.hops == from.hops + 1)
          from.dependency += from.paths / to.paths * (1 + to.dependency);
      }
      score[order.back()] += static_cast<double>(from.dependency);
    }
  }
  return score;
}

double modularity_of(const TestEdges& edges, const ByVertex& community, double resolution) {
  double total = 0;
  double inside = 0;
  std::map<double, double> volumes;
  for (const auto& [source, target, weight] : edges) {
    const double counted = source == target ? 2 * weight : weight;
    total += counted;
    volumes[community.at(source)] += counted;
    if (community.at(source) == community.at(target)) inside += counted;
  }
  double modularity = inside / total;
  for (const auto& [name, volume] : volumes) {
    modularity -= resolution * (volume / total) * (volume / total);
  }
  return modularity;
}

}  // namespace graphbsp::testing
