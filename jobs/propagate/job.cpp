// Features spread over the graph, as in APPNP and SGC: Z = X, and then for each hop
// Z = (1 - restart) A Z + restart X, where A is the adjacency matrix scaled by the degrees.
//
// Columns do not depend on each other. So they go through all hops a batch at a time, while the
// other batches wait, in scratch if need be. Each vertex sums its targets' values in the order of
// their numbers, which gives the same bits on any ranks.
#include <cstring>
#include <filesystem>
#include <optional>

#include "graphbsp/vertex/program.hpp"
#include "jobs/propagate/diffusion.hpp"

namespace graphbsp {
namespace {

using namespace propagate;

/// Makes the first `finished` batches part of a checkpoint. The others are read from the user's
/// file again. They pass through the room for X, so that must be refilled afterwards.
void keep_batches_in(State& state, const Graph& graph, FeatureStore& store, Diffusion& diffusion,
                     const std::uint64_t& finished) {
  VertexArray<BatchValues>& room = diffusion.features();
  for (std::uint64_t batch = 0; batch < store.batch_count(); ++batch) {
    const auto save = [&, batch](Vertex vertex) -> std::string {
      if (batch >= finished) return {};
      if (raw(vertex) == 0) store.get(batch, room, diffusion.spare());
      return {reinterpret_cast<const char*>(&room[vertex]), sizeof(BatchValues)};
    };
    const auto load = [&, batch](Vertex vertex, const std::string& bytes) {
      if (bytes.size() != sizeof(BatchValues)) return;
      std::memcpy(&room[vertex], bytes.data(), sizeof(BatchValues));
      if (raw(vertex) + 1 == graph.local_count()) store.put(batch, room.data(), diffusion.spare());
    };
    state.per_vertex_bytes(save, load);
  }
}

void spread_features(Run& run, const Settings& settings, Diffusion& diffusion,
                     FeatureStore& store) {
  std::uint64_t batch = 0;
  std::uint32_t hops = 0;
  const auto fetch_features = [&] {
    store.get(batch, diffusion.features(), diffusion.spare());
    diffusion.choose_units();
  };
  State state;
  keep_batches_in(state, run.graph(), store, diffusion, batch);
  state.after_save.emplace_back(fetch_features);
  state.after_restore.emplace_back(fetch_features);
  run.loop(state.per_vertex(diffusion).replicated(batch, hops), [&] {
    if (hops == 0) {
      fetch_features();
      diffusion.start();
    }
    diffusion.hop(++hops == settings.hops);
    if (hops == settings.hops) {
      store.put(batch++, diffusion.data(), diffusion.spare());
      hops = 0;
    }
    run.set_progress(batch * settings.hops + hops, store.batch_count() * settings.hops);
    return batch < store.batch_count();
  });
}

class Propagate : public Job {
 public:
  JobInfo info() const override {
    return {"propagate", "Features spread over the graph, as in APPNP and SGC",
            "--graph cora.cites --undirected --self-loops --features x.npy --output z.h5"};
  }

  void declare(Options& options) override {
    Option& features = options.add("--features", path_, "A row for each vertex, by rising id");
    features.shown_as("FILE.npy|FILE.h5:DATASET")
        .stored_as("features_file")
        .reads_file(Option::Input::kMatrix);
    features.set = [this](const auto& text) {
      const std::size_t colon = text.rfind(':');
      const bool split = colon != std::string::npos && !std::filesystem::exists(text);
      path_ = split ? text.substr(0, colon) : text;
      if (split) dataset_in_path_ = text.substr(colon + 1);
    };
    options.add("--features-dataset", dataset_, "Another way to give that DATASET")
        .shown_as("NAME");
    options.add("--hops", settings_.hops, "How often the features cross the edges");
    options.add("--restart", settings_.restart, "The share of its own features that a vertex keeps")
        .at_least(0)
        .at_most(1);
    options.add_choice("--scaling", settings_.scaling, {"symmetric", "row", "column"},
                       "Divide an edge by the root of both degrees, its source's, or its target's");
    options.add("--self-loops", settings_.self_loops, "Add a loop to each vertex that has none");
  }

  void check(Options& /*options*/, GraphOptions& /*graph*/) override {
    if (path_.empty()) throw bad_input("--features is required");
    if (dataset_.empty()) dataset_ = dataset_in_path_;
    if (!dataset_in_path_.empty() && dataset_ != dataset_in_path_)
      throw bad_input("--features and --features-dataset name different datasets");
    const std::unique_ptr<MatrixFile> matrix = MatrixFile::open(path_, dataset_);
    columns_ = matrix->columns();
    unpacking_bytes_ = matrix->unpacking_bytes();
  }

  Footprint footprint(const GraphShare& share) const override {
    return Diffusion::footprint(share, settings_) + FeatureStore::footprint(share, columns_) +
           Footprint{.output_bytes = share.graph.vertices * (8 + sizeof(float) * columns_),
                     .temporary_bytes = unpacking_bytes_};
  }

  void run(Run& run) override {
    const Graph& graph = run.graph();
    std::unique_ptr<MatrixFile> matrix = MatrixFile::open(path_, dataset_);
    columns_ = matrix->columns();
    if (matrix->rows() != graph.facts().vertices) {
      throw bad_input(
          "{} has {}, and the graph has {}. A vertex without edges exists only if "
          "--num-vertices or --vertices declares it",
          matrix->name(), counted(matrix->rows(), "row"),
          counted(graph.facts().vertices, "vertex", "vertices"));
    }
    std::optional<Diffusion> diffusion(std::in_place, graph, settings_);
    // Never touched: it keeps the store from taking the memory that HDF5 unpacks into.
    Buffer<std::byte> unpacking(matrix->unpacking_bytes());
    FeatureStore store(graph, *matrix);
    matrix.reset();
    unpacking = {};
    if (settings_.hops > 0) spread_features(run, settings_, *diffusion, store);
    diffusion.reset();
    run.write({{"features", columns_, [&](std::span<const Vertex> vertices, float* rows) {
                  store.get_rows(vertices, rows);
                }}});
  }

 private:
  std::string path_;
  std::string dataset_;
  std::string dataset_in_path_;
  Settings settings_;
  std::uint64_t columns_ = 0;
  std::uint64_t unpacking_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Job> make_propagate_job() { return std::make_unique<Propagate>(); }

}  // namespace graphbsp
