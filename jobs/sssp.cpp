// Shortest paths by delta-stepping: each vertex's distance from the nearest source, exactly as
// Dijkstra's algorithm rounds it, and a parent.
//
// Routes are ordered by distance, then hops, then the parent's number, so that parents form one
// fixed tree even through cycles of weight zero. Rounding can upset that order: a route may be
// overtaken by so little that the two tie further on. Only where that may have happened is the tree
// grown again, hop by hop, over the final distances.
#include <bit>
#include <limits>
#include <optional>

#include "graphbsp/vertex/program.hpp"
#include "graphbsp/vertex/sources.hpp"

namespace graphbsp {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Route {
  double distance;
  std::uint32_t hops;
  VertexNumber parent;

  auto operator<=>(const Route&) const = default;
};

constexpr Route kAtSource{0, 0, kNoNumber};
constexpr Route kUnreached{kInfinity, 0, kNoNumber};  // beats a sum that overflows

struct Shortest {
  using Value = Route;
  static constexpr bool kOrderFree = true;
  static Route identity() { return kUnreached; }
  static Route combine(const Route& a, const Route& b) { return std::min(a, b); }
};

struct Relax {
  using Combine = Shortest;

  const Graph& graph;
  VertexArray<Route>& routes;
  Aggregate<Min<double>> narrowest_gain{};

  Route send(Vertex from) const {
    return {routes[from].distance, routes[from].hops + 1, graph.number(from)};
  }
  Route along(const Route& route, Weight weight) const {
    return {route.distance + weight, route.hops, route.parent};
  }
  std::uint32_t grade(const Route& offer) const {
    return std::bit_cast<std::uint32_t>(static_cast<float>(offer.distance));
  }
  bool wants(Vertex to, const Route& offer) const { return offer.distance <= routes[to].distance; }
  bool receive(Vertex to, const Route& offer) {
    Route& route = routes[to];
    if (offer.distance < route.distance) {
      narrowest_gain.add(route.distance - offer.distance);
      route = offer;
      return true;
    }
    const bool fewer_hops = offer.hops < route.hops;
    return lower(route, offer) && fewer_hops;
  }
};

/// Whether two distances that differ by `gain` can have become equal further on, where none is
/// beyond the end of `last_bucket`.
bool may_round_away(const Graph& graph, const VertexArray<Route>& routes, double gain,
                    std::uint64_t last_bucket, double width) {
  constexpr double kRounding = 2 * std::numeric_limits<double>::epsilon();
  const bool takes_the_rest = last_bucket == bucket_at(kInfinity, width);
  if (!takes_the_rest && gain > 2 * kRounding * (last_bucket + 1) * width) return false;
  Aggregate<Max<double>> farthest;
  for_each_vertex(graph, [&](Vertex vertex) {
    if (routes[vertex].distance < kInfinity) farthest.add(routes[vertex].distance);
  });
  return gain <= kRounding * farthest.take(graph.comm());
}

void start_at(const std::vector<Vertex>& sources, VertexArray<Route>& routes, auto& waiting) {
  for (const Vertex source : sources) {
    routes[source] = kAtSource;
    waiting.add(source);
  }
}

void delta_stepping(Run& run, const std::vector<Vertex>& sources, VertexArray<Route>& routes) {
  const Graph& graph = run.graph();
  double width = bucket_width(graph);
  std::optional<std::uint64_t> regrown_from;  // the bucket; later ones then count hops
  Buckets buckets(graph, [&](Vertex v) {
    return regrown_from ? *regrown_from + routes[v].hops : bucket_at(routes[v].distance, width);
  });
  buckets.limit_repeats([&](Vertex v) -> Priority {
    // The bits of distances, which are not negative, rise with them.
    return {regrown_from ? 0 : std::bit_cast<std::uint64_t>(routes[v].distance), routes[v].hops};
  });
  start_at(sources, routes, buckets);

  VertexEngine engine(graph);
  Relax rule{graph, routes};
  Spread spread(engine, rule);
  double gain = kInfinity;
  const auto collect_gain = [&] { lower(gain, rule.narrowest_gain.take(run.comm())); };
  State state;
  buckets.keep_in(state.per_vertex(routes).replicated(width, regrown_from, gain));
  state.before_save.emplace_back(collect_gain);
  run.loop(state, [&] {
    if (spread.from(buckets)) return true;
    collect_gain();
    if (regrown_from || !may_round_away(graph, routes, gain, buckets.current(), width))
      return false;
    for_each_vertex(graph, [&](Vertex vertex) {
      if (routes[vertex].distance < kInfinity) routes[vertex].hops = UINT32_MAX;
    });
    regrown_from = buckets.current();
    start_at(sources, routes, buckets);
    return true;
  });
}

void bellman_ford(Run& run, const std::vector<Vertex>& sources, std::uint64_t hops_left,
                  VertexArray<Route>& routes) {
  Frontier frontier(run.graph());
  start_at(sources, routes, frontier);
  if (hops_left == 0) return;
  VertexEngine engine(run.graph());
  Relax rule{run.graph(), routes};
  Spread spread(engine, rule);
  State state;
  frontier.keep_in(state.per_vertex(routes).replicated(hops_left));
  run.loop(state, [&] { return spread.from(frontier) && --hops_left > 0; });
}

class Sssp : public Job {
 public:
  JobInfo info() const override {
    return {"sssp", "Distances from the nearest source, and a shortest-path tree",
            "--graph rome99.gr --source 1 --output sssp.h5"};
  }

  void declare(Options& options) override {
    sources_.declare(options);
    options.add("--max-hops", max_hops_, "The best routes of at most N edges; leaves out /parent");
  }

  void check(Options& options, GraphOptions& graph) override {
    if (graph.weights == WeightUse::kIgnored) graph.weights = WeightUse::kIfPresent;
    sources_.check(options, graph);
  }

  Footprint footprint(const GraphShare& share) const override {
    return VertexArray<Route>::footprint(share) +
           temporary(max_hops_ ? Spread<Relax>::footprint_from_frontier(share)
                               : Spread<Relax>::footprint_from_buckets(share)) +
           result_footprint(share, max_hops_ ? 1 : 2);
  }

  void run(Run& run) override {
    VertexArray<Route> routes(run.graph(), kUnreached);
    std::vector<Column> columns{{"distance", [&](Vertex v) { return routes[v].distance; }}};
    if (max_hops_) {
      bellman_ford(run, sources_.find(run), *max_hops_, routes);
    } else {
      delta_stepping(run, sources_.find(run), routes);
      columns.push_back(Column("parent", [&](Vertex v) { return routes[v].parent; }).hdf5_only());
    }
    run.write(columns);
  }

 private:
  SourceOptions sources_;
  std::optional<std::uint64_t> max_hops_;
};

}  // namespace

std::unique_ptr<Job> make_sssp_job() { return std::make_unique<Sssp>(); }

}  // namespace graphbsp
