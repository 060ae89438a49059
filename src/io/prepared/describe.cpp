#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "graphbsp/core/format.hpp"
#include "src/io/prepared/layout.hpp"
#include "src/io/prepared/prepared_graph.hpp"

namespace graphbsp {
namespace {

std::string spread_of(std::span<const std::uint64_t> counts) {
  const auto [least, most] = std::ranges::minmax(counts);
  const double total = std::max<std::uint64_t>(1, std::reduce(counts.begin(), counts.end()));
  return fmt::format("{} to {} (the most is {:.2f} times the mean)", least, most,
                     most * counts.size() / total);
}

}  // namespace

std::string describe_balance(std::span<const std::uint64_t> vertices,
                             std::span<const std::uint64_t> edges) {
  return fmt::format("balance on {}: vertices {}, edges {}", counted(vertices.size(), "rank"),
                     spread_of(vertices), spread_of(edges));
}

std::string describe_prepared(const std::filesystem::path& path) {
  using namespace prepared;
  const Header header = read_header(path);
  const Facts& facts = header.facts;
  std::string text =
      fmt::format("a prepared graph (version {}), from {}\n", kVersion, header.notes[kSource]);
  text += fmt::format(
      "graph: {}, {}, {}; {}{}, {}\n", counted(facts.vertices, "vertex", "vertices"),
      counted(facts.edges, "edge"), counted(facts.dead_ends, "dead end"),
      facts.undirected != 0 ? "undirected (edges count each way)" : "directed",
      facts.reverse != 0 ? ", reversed" : "", facts.weight_bytes > 0 ? "weighted" : "unweighted");
  for (std::size_t line = kSummary; line < header.notes.size(); ++line)
    text += header.notes[line] + "\n";
  if (header.has_in_edges()) text += "in-edges: stored\n";
  for (const int ranks : {2, 8, 64, 1024}) {
    const Placement placement(header.shards, ranks);
    text += describe_balance(header.vertices_of(placement), header.edges_of(placement)) + "\n";
  }
  return text;
}

}  // namespace graphbsp
