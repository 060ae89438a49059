// Random walks whose paths are the result. A program says which way a hop goes, how it is weighed,
// when a walk ends and what is recorded; the engine does the rest.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>

#include "graphbsp/core/random.hpp"
#include "graphbsp/walk/sources.hpp"

namespace graphbsp {

enum class Way { kOut, kIn };

/// What an edge's weight is multiplied by, going by where it leads as seen from the walk's previous
/// vertex: back to it, to one of its out-neighbours, or farther. All are above 0.
struct HopBias {
  double back = 1;
  double near = 1;
  double far = 1;

  bool matters() const { return back != near || near != far; }
};

/// A plain random walk. Derive from it, and hide the members that should differ. They are called on
/// the vertex's owner, from many threads.
struct WalkProgram {
  /// Of the hop that leaves the walk's vertex number `step`, the first being 0.
  Way way(std::uint32_t /*step*/) const { return Way::kOut; }
  /// Only for walks that keep to out-edges.
  HopBias bias() const { return {}; }
  /// `chance` is a fresh random number in [0, 1). A walk also ends at a dead end.
  bool ends(Vertex /*at*/, std::uint32_t /*step*/, double /*chance*/) const { return false; }
  /// Asked once for each vertex.
  VertexId record(const Graph& graph, Vertex at) const { return graph.id(at); }
};

/// The options that all such jobs have.
struct WalkOptions {
  static constexpr std::uint32_t kMaxLength = 10'000'000;

  SourceFlags sources{.list = "all"};
  std::uint32_t walks = 1;
  std::uint32_t length = 80;

  void declare(Options& options);
  void check(Options& options, const GraphOptions& graph) { sources.check(options, graph); }
};

/// A walk under way. Its cell is the place in the window's rows that its vertex will fill.
struct Walker {
  std::uint32_t cell;
  std::uint32_t vertex;  // an internal number
};

/// A program, in the form that the compiled engine calls.
struct WalkRules {
  std::function<Way(std::uint32_t)> way;
  HopBias bias;
  std::function<VertexId(Vertex)> record;
  /// Empty if walks end only at their length or a dead end.
  std::function<void(std::span<const Walker> walkers, std::uint64_t key, bool* ends)> ends;
};

void write_walks(Run& run, const WalkOptions& options, const WalkRules& rules);
Footprint walk_footprint(const GraphShare& share, const WalkOptions& options, bool goes_in,
                         HopBias bias = {});
RowWork walk_work(const GraphShare& share, const WalkOptions& options);

/// Collective. Writes one walk from each source in their order, and that `options.walks` times.
template <std::derived_from<WalkProgram> Program>
void write_walks(Run& run, const WalkOptions& options, const Program& program) {
  const Graph& graph = run.graph();
  const auto way = [&](std::uint32_t step) { return program.way(step); };
  const auto record = [&](Vertex at) { return program.record(graph, at); };
  const auto ends = [&](std::span<const Walker> walkers, std::uint64_t key, bool* __restrict out) {
    for (std::size_t i = 0; i < walkers.size(); ++i) {
      const Vertex at = graph.local(VertexNumber{walkers[i].vertex});
      const double chance = unit_interval(mix(key + walkers[i].cell * kGoldenRatio));
      out[i] = program.ends(at, walkers[i].cell % options.length, chance);
    }
  };
  WalkRules rules{way, program.bias(), record, ends};
  if constexpr (std::is_same_v<decltype(&Program::ends), decltype(&WalkProgram::ends)>)
    rules.ends = nullptr;
  write_walks(run, options, rules);
}

}  // namespace graphbsp
