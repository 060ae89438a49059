#include "src/ppr/solve/solver.hpp"

#include "graphbsp/graph/names.hpp"
#include "src/ppr/solve/iteration.hpp"
#include "src/ppr/solve/readout.hpp"

namespace graphbsp::ppr {
namespace {

/// Collective. Scores are stored divided by these sums, and must stay in the range of a float.
bool weights_are_moderate(const Graph& graph, const OutWeights& out_weights) {
  constexpr double kLargest = 1e9;
  bool extreme = false;
  for (std::uint32_t slot = 0; graph.facts().weighted() && slot < graph.local_count(); ++slot) {
    const double total = out_weights[Vertex{slot}];
    extreme |= total > kLargest || (total > 0 && total < 1 / kLargest);
  }
  return !graph.comm().any(extreme);
}

template <class Real, std::size_t kWidth>
class SolverOf final : public Solver {
 public:
  explicit SolverOf(SolverSetting& setting) : iteration_(setting), readout_(setting, iteration_) {}

  std::size_t width() const override { return kWidth; }
  void start(std::span<const std::span<const Seed>> batch, int side) override {
    iteration_.start(batch, side);
  }
  void advance(std::uint32_t moving_lanes) override { iteration_.advance(moving_lanes); }
  const Convergence& convergence(std::size_t lane) const override {
    return iteration_.convergence(lane);
  }
  void read(const Factors& factors, bool upper_estimates, std::span<Reading> readings) override {
    readout_.read(factors, upper_estimates, readings);
  }
  double score(std::size_t lane, Vertex vertex) const override {
    return readout_.score(lane, vertex);
  }

 private:
  Iteration<Real, kWidth> iteration_;
  Readout<Real, kWidth> readout_;
};

template <class Real>
std::unique_ptr<Solver> make_with(SolverSetting& setting, std::size_t width) {
  if (width == 1) return std::make_unique<SolverOf<Real, 1>>(setting);
  if (width == 4) return std::make_unique<SolverOf<Real, 4>>(setting);
  return std::make_unique<SolverOf<Real, 16>>(setting);
}

}  // namespace

// A pass in floats has a relative error of up to 1e-6, which builds up over 1 / restart steps. The
// error estimate multiplies a score's last change, rounding included, by 1 / restart once more:
// hence the square.
bool SolverSetting::floats_suffice(double restart, double goal) {
  return goal * restart >= 2e-5 && goal * restart * restart >= 0.9e-6;
}

SolverSetting::SolverSetting(VertexEngine& layouts, double restart, double goal, bool stops_early)
    : graph(layouts.graph()),
      in_edges(layouts.neighbors(Direction::kIn, true)),
      out_weights(graph),
      reach(layouts),
      restart(restart),
      uses_floats(stops_early && floats_suffice(restart, goal) &&
                  weights_are_moderate(graph, out_weights)),
      acceleration(!graph.facts().undirected ? Convergence::Acceleration::kExtrapolation
                   : stops_early             ? Convergence::Acceleration::kChebyshevIfSlow
                                             : Convergence::Acceleration::kChebyshev) {
  const Names* names = graph.names();
  if (!stops_early || names == nullptr || !names->bipartite()) return;
  for (int side = 0; side < 2; ++side) sides.emplace_back(graph.local_count());
  for (std::uint32_t slot = 0; slot < graph.local_count(); ++slot) {
    sides[names->side(graph.id(Vertex{slot}))].set(slot);
  }
}

std::unique_ptr<Solver> Solver::make(SolverSetting& setting, std::size_t width) {
  return setting.uses_floats ? make_with<float>(setting, width) : make_with<double>(setting, width);
}

}  // namespace graphbsp::ppr
