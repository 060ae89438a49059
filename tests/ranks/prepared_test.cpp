#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "graphbsp/partition/in_edges.hpp"
#include "graphbsp/vertex/engine.hpp"
#include "src/io/hdf5.hpp"
#include "src/io/prepared/prepared_graph.hpp"
#include "tests/support/graphs.hpp"
#include "tests/support/input.hpp"
#include "tests/support/program.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

ChooseResidence in(Residence residence) {
  return [residence](const GraphShare&) { return residence; };
}

std::string prepare(Communicator& comm, GraphOptions options, Residence residence,
                    const std::string& path) {
  options.weights = WeightUse::kIfUsable;
  const LoadedGraph loaded = load_graph(comm, options, in(residence));
  const Graph& graph = loaded.graph;
  write_prepared(graph, loaded.input, path,
                 graph.facts().undirected ? nullptr : &in_edges(graph, true));
  return path;
}

std::string prepare_text(const std::string& text, GraphOptions options = {}) {
  options.files = {shared_file("g.txt", text)};
  return prepare(world(), options, Residence::kMemory, shared_file("g.h5", ""));
}

void expect_same(const Graph& opened, const Graph& read) {
  EXPECT_EQ(contents_of(opened), contents_of(read));
  EXPECT_TRUE(std::ranges::equal(opened.ids().low, read.ids().low));
  EXPECT_EQ(opened.facts().edges, read.facts().edges);
  EXPECT_EQ(opened.facts().repeats_merged, read.facts().repeats_merged);
  EXPECT_EQ(opened.facts().dead_ends, read.facts().dead_ends);
}

TEST(Prepared, IsTheGraphThatTheTextGives) {
  const std::string text =
      shared_file("g.txt", as_text(random_edges(3, 300, 3000), true) + "1 9000000000 0.1\n");
  for (GraphOptions options : {GraphOptions{}, GraphOptions{.bipartite = true}}) {
    options.files = {text};
    const std::string path = prepare(world(), options, Residence::kDisk, shared_file("g.h5", ""));
    for (const WeightUse weights : {WeightUse::kIgnored, WeightUse::kRequired}) {
      options.weights = weights;
      const Graph read = load_graph(world(), options).graph;
      for (const Residence residence : {Residence::kMemory, Residence::kDisk}) {
        const Graph opened =
            load_graph(world(), {.files = {path}, .weights = weights}, in(residence)).graph;
        EXPECT_EQ(opened.out_edges().residence(), residence);
        expect_same(opened, read);
      }
    }
  }
}

/// This rank's in-edges, by internal numbers.
TestEdges listed_in_edges(const Graph& graph) {
  const Neighbors in = VertexEngine(graph).neighbors(Direction::kIn, true);
  TestEdges edges;
  in.rows.for_each_block([&](const EdgeBlock& block) {
    for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
      for (std::uint32_t edge = block.begin(row); edge < block.end(row); ++edge) {
        edges.push_back({raw(in.ghosts.number(block.neighbors[edge])), row, block.weight(edge)});
      }
    }
  });
  return edges;
}

TEST(Prepared, HasTheInEdgesThatSortingGives) {
  // With so few edges that ranks list their ghosts, and with so many that they need not.
  for (const int edges : {700, 20000}) {
    GraphOptions options{
        .files = {shared_file("g.txt", as_text(random_edges(5, 300, edges), true))}};
    const std::string path = prepare(world(), options, Residence::kMemory, shared_file("g.h5", ""));
    for (const WeightUse weights : {WeightUse::kIgnored, WeightUse::kRequired}) {
      options.weights = weights;
      const TestEdges sorted = listed_in_edges(load_graph(world(), options).graph);
      for (const Residence residence : {Residence::kMemory, Residence::kDisk}) {
        const Graph opened =
            load_graph(world(), {.files = {path}, .weights = weights}, in(residence)).graph;
        EXPECT_TRUE(opened.facts().in_edges_stored);
        EXPECT_FALSE(has_in_edges(opened, true));
        EXPECT_TRUE(listed_in_edges(opened) == sorted);
      }
    }
  }
}

TEST(Prepared, DoesNotDependOnTheRanks) {
  // More edges than are hashed in one window.
  const GraphOptions options{
      .files = {shared_file("g.txt", as_text(random_edges(4, 20000, 150000)))},
      .undirected = true,
      .names = true};
  const std::string by_all =
      prepare(world(), options, Residence::kMemory, shared_file("all.h5", ""));
  const std::string by_one = shared_file("one.h5", "");
  if (world().is_root()) {
    Communicator alone(MPI_COMM_SELF);
    prepare(alone, options, Residence::kMemory, by_one);
    EXPECT_TRUE(read_file(by_one) == read_file(by_all));
  }
  world().barrier();
  const Graph graph = load_graph(world(), {.files = {by_one}}).graph;
  const GraphShare share = measure_graph(world(), {.files = {by_one}}, world().size());
  EXPECT_EQ(share.vertices, world().max(graph.local_count()));
  EXPECT_EQ(share.edges, world().max(graph.out_edges().edge_count()));
}

TEST(Prepared, RefusesOptionsThatContradictIt) {
  const std::string path = prepare_text("1,2\n2,3\n");
  const std::vector<std::pair<GraphOptions, std::string>> cases{
      {{.undirected = true}, "--undirected"},
      {{.reverse = true}, "--reverse"},
      {{.names = true}, "--names"},
      {{.bipartite = true}, "--bipartite"},
      {{.keep_duplicates = true}, "--keep-duplicates"},
      {{.columns = "2,1"}, "--columns"},
      {{.header = true}, "--header"},
      {{.format = GraphFormat::kMetis}, "--format"},
      {{.num_vertices = 9}, "--num-vertices"},
      {{.weights = WeightUse::kRequired}, "--weighted"}};
  for (auto [options, name] : cases) {
    options.files = {path};
    EXPECT_THAT(load(options), ElementsAre(HasSubstr(name + " contradicts")));
  }
  EXPECT_THAT(load({.files = {path}, .columns = "1,2", .header = false}),
              ElementsAre("1>2", "2>3"));

  const std::string negative = prepare_text("1,2,-1\n");
  EXPECT_THAT(load({.files = {negative}}), ElementsAre("1>2"));
  EXPECT_THAT(load({.files = {negative}, .weights = WeightUse::kIfPresent}),
              ElementsAre(HasSubstr("negative")));
}

TEST(Prepared, NoticesDamageInEveryDataset) {
  const std::string path = prepare_text("a\t0\tb:2,c:3\n", {.format = GraphFormat::kDijkstra});
  const std::string whole = read_file(path);
  const hdf5::Reader reader(path);
  for (const std::string& name : reader.dataset_names()) {
    const hdf5::Dataset dataset = reader.describe(name);
    std::string bytes = whole;
    bytes[dataset.offset + dataset.bytes() - 1] ^= 1;
    const GraphOptions options{.files = {shared_file("bad.h5", bytes)},
                               .weights = WeightUse::kRequired};
    EXPECT_THAT(refusal_of([&] {
                  in_edges(load_graph(world(), options, in(Residence::kDisk)).graph, true);
                }),
                HasSubstr("is damaged"))
        << name;
  }
  EXPECT_THAT(load_text(whole.substr(0, whole.size() / 2), {}, "short.h5"),
              ElementsAre(HasSubstr("cut short")));
}

// Made by `graphbsp partition --bipartite` from the rows ann,tea,0.5 / bob,tea,2 / bob,tea,0.1.
TEST(Prepared, OpensVersion1) {
  const std::string path = source_file("tests/data/prepared-1.h5");
  EXPECT_THAT(load({.files = {path}, .weights = WeightUse::kRequired}),
              ElementsAre("*tea>ann:0.5", "*tea>bob:0.1", "*tea>bob:2", "ann>*tea:0.5",
                          "bob>*tea:0.1", "bob>*tea:2"));
  const Graph graph = load_graph(world(), {.files = {path}}).graph;
  for (const VertexId id : {VertexId{0}, VertexId{1}, VertexId{2}}) {
    EXPECT_EQ(world().sum(graph.find(id).has_value()), 1);
  }
  EXPECT_THAT(describe_prepared(path), HasSubstr("3 vertices, 6 edges"));
}

}  // namespace
}  // namespace graphbsp::testing
