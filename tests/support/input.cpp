#include "tests/support/input.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>
#include <set>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/graph/names.hpp"
#include "tests/support/program.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

/// By internal number.
Lines labels_of(const Graph& graph) {
  Buffer<VertexId> mine(graph.local_count());
  for (std::uint32_t slot = 0; slot < mine.size(); ++slot) mine[slot] = graph.id(Vertex{slot});
  const Buffer<VertexId> ids = all_gather<VertexId>(graph.comm(), mine).records;
  const Names* const names = graph.names();
  const NameList spelled = names != nullptr ? names->look_up(ids) : NameList();
  Lines labels;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    labels.push_back(names == nullptr
                         ? std::to_string(raw(ids[i]))
                         : fmt::format("{}{}", names->side(ids[i]) == 1 ? "*" : "", spelled[i]));
  }
  return labels;
}

}  // namespace

std::string shared_file(const std::string& name, const std::string& contents) {
  static std::optional<Folder> own;
  static const std::filesystem::path folder =
      world().broadcast(world().is_root() ? own.emplace().path() : "");
  const std::filesystem::path path = folder / name;
  world().barrier();
  if (world().is_root()) {
    std::filesystem::create_directories(path.parent_path());
    std::filesystem::remove(path);
    std::ofstream(path) << contents;
  }
  world().barrier();
  return path;
}

Lines sorted(Lines lines) {
  std::sort(lines.begin(), lines.end());
  return lines;
}

Lines contents_of(const Graph& graph) {
  struct Entry {
    std::uint32_t source;
    std::uint32_t target;
    double weight;
  };
  Buffer<Entry> mine;
  graph.out_edges().for_each_block([&](const EdgeBlock& block) {
    for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
      for (std::uint32_t edge = block.begin(row); edge < block.end(row); ++edge) {
        mine.push_back({graph.first_number() + row, block.neighbors[edge], block.weight(edge)});
      }
    }
  });
  const Lines labels = labels_of(graph);
  std::vector<bool> has_edge(labels.size());
  Lines lines;
  for (const Entry& edge : all_gather<Entry>(graph.comm(), mine).records) {
    lines.push_back(labels[edge.source] + ">" + labels[edge.target]);
    if (graph.facts().weighted()) lines.back() += fmt::format(":{}", edge.weight);
    has_edge[edge.source] = has_edge[edge.target] = true;
  }
  for (std::size_t number = 0; number < labels.size(); ++number) {
    if (!has_edge[number]) lines.push_back(labels[number]);
  }
  return sorted(lines);
}

std::string refusal_of(const std::function<void()>& work) {
  try {
    world().together(work);
  } catch (const Error& error) {
    return error.status() == ExitStatus::kBadInput ? error.what() : "(another exit status)";
  }
  return "(accepted)";
}

Lines load(const GraphOptions& options) {
  Lines lines;
  const std::string refusal =
      refusal_of([&] { lines = contents_of(load_graph(world(), options).graph); });
  return lines.empty() ? Lines{refusal} : lines;
}

Lines load_text(const std::string& text, GraphOptions options, const std::string& name) {
  options.files = {shared_file(name, text)};
  return load(options);
}

}  // namespace graphbsp::testing
