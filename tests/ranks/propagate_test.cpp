// propagate against the formula in doubles, and for the same bits in every way that it can run.
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "graphbsp/core/random.hpp"
#include "tests/support/every_way.hpp"
#include "tests/support/structure_oracles.hpp"

namespace graphbsp::testing {
namespace {

struct Case {
  Shape shape;
  std::string scaling;
  bool self_loops;
  double restart;
  int hops;
  std::size_t columns;
};

float feature(std::size_t index) { return static_cast<float>(unit_interval(mix(index)) - 0.5); }

std::string npy_file(std::size_t rows, std::size_t columns) {
  constexpr std::size_t kHeaderBytes = 118;
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (" +
                       std::to_string(rows) + ", " + std::to_string(columns) + "), }";
  header.resize(kHeaderBytes - 1, ' ');
  std::string file = std::string("\x93NUMPY\1\0\x76\0", 10) + header + "\n";
  for (std::size_t i = 0; i < rows * columns; ++i) {
    const float value = feature(i);
    file.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  return file;
}

std::vector<double> oracle(TestEdges edges, const Case& test) {
  const Ids vertices = vertices_of(edges);
  std::set<std::int64_t> without_loop(vertices.begin(), vertices.end());
  for (const TestEdge& edge : edges) {
    if (edge.source == edge.target) without_loop.erase(edge.source);
  }
  if (test.self_loops) {
    for (const std::int64_t vertex : without_loop) edges.push_back({vertex, vertex});
  }
  ByVertex out;
  ByVertex in;
  for (const auto& [source, target, weight] : edges) {
    out[source] += weight;
    in[target] += weight;
  }
  const auto row = [&](std::int64_t vertex) {
    return (std::ranges::lower_bound(vertices, vertex) - vertices.begin()) * test.columns;
  };
  std::vector<double> z(vertices.size() * test.columns);
  for (std::size_t i = 0; i < z.size(); ++i) z[i] = feature(i);
  for (int hop = 0; hop < test.hops; ++hop) {
    std::vector<double> next(z.size());
    for (std::size_t i = 0; i < z.size(); ++i) next[i] = test.restart * feature(i);
    for (const auto& [source, target, weight] : edges) {
      double divisor = std::sqrt(out[source] * in[target]);
      if (test.scaling != "symmetric") divisor = test.scaling == "row" ? out[source] : in[target];
      for (std::size_t c = 0, to = row(source), from = row(target); c < test.columns; ++c) {
        next[to + c] += (1 - test.restart) * weight / divisor * z[from + c];
      }
    }
    z = next;
  }
  return z;
}

using Propagate = EveryWay;

TEST_F(Propagate, FollowsTheFormula) {
  const TestEdges input = random_edges(1, 300, 1500);
  const std::size_t rows = vertices_of(input).size();
  for (const Case& test : {Case{{}, "symmetric", false, 0.15, 2, 37},
                           Case{{.undirected = true}, "symmetric", true, 0, 3, 16},
                           Case{{.weighted = true}, "row", true, 0.5, 4, 1},
                           Case{{.weighted = true}, "column", false, 0.15, 2, 17},
                           Case{{}, "row", false, 0.15, 0, 3}}) {
    if (folder_) folder_->write("x.npy", npy_file(rows, test.columns));
    const TestEdges edges = use(input, test.shape);
    const int stops = run_every_way(
        Words{"propagate", "--features", path("x.npy"), "--scaling", test.scaling, "--hops",
              std::to_string(test.hops), "--restart", std::to_string(test.restart)} +
            (test.self_loops ? Words{"--self-loops"} : Words{}),
        5, test.hops > 0);
    EXPECT_EQ(stops > 1, test.hops > 0);
    if (!folder_) continue;
    EXPECT_THAT(result().shape("features"), ::testing::ElementsAre(rows, test.columns));
    EXPECT_THAT(result().reals("features"),
                ::testing::Pointwise(::testing::DoubleNear(1e-5), oracle(edges, test)));
  }
}

TEST_F(Propagate, OnFewerVerticesThanRanks) {
  const Case test{{}, "symmetric", false, 0.15, 1, 300};
  if (folder_) folder_->write("x.npy", npy_file(2, test.columns));
  const TestEdges edges = use({{5, 9}});
  run_every_way({"propagate", "--features", path("x.npy"), "--hops", "1"});
  if (!folder_) return;
  EXPECT_THAT(result().reals("features"),
              ::testing::Pointwise(::testing::DoubleNear(1e-6), oracle(edges, test)));
}

}  // namespace
}  // namespace graphbsp::testing
