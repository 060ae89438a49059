// A run's checkpoints in a folder. The last two are kept, so that a damaged one costs one interval.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "graphbsp/checkpoint/state.hpp"
#include "graphbsp/graph/graph.hpp"
#include "src/checkpoint/manifest.hpp"
#include "src/core/claim.hpp"

namespace graphbsp {

/// Makes the folder if need be, and refuses one that cannot be written.
void check_checkpoint_folder(const std::filesystem::path& folder);

/// Every member that is not const is collective for all teams.
class Checkpoints {
 public:
  /// Files are named after `prefix`. Checkpoints of another identity are refused.
  Checkpoints(const Graph& graph, std::filesystem::path folder, std::string prefix,
              Identity identity);
  ~Checkpoints();
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;

  /// The newest one that is whole, if any.
  const std::optional<Manifest>& newest() const { return newest_; }
  /// Counts the newest as damaged, and goes back to the whole one before it.
  void fall_back();
  std::size_t damaged() const { return damaged_; }

  void restore(const State& state);
  void save(const State& state, std::uint64_t loop, std::uint64_t supersteps);
  /// Where a job's finished rows lie.
  static std::filesystem::path rows_path(const std::filesystem::path& folder,
                                         const std::string& prefix) {
    return folder / (prefix + ".rows");
  }
  /// Not collective. See Manifest::first_defaults.
  static bool began_with_first_defaults(const std::filesystem::path& folder,
                                        const std::string& prefix);
  void remove_all();

 private:
  std::filesystem::path path_of(std::uint64_t generation, const char* ending) const;
  std::vector<std::uint64_t> generations_on_disk() const;
  void read_manifests();
  bool is_whole(const Manifest& manifest);
  void find_newest();
  void remove_except(const std::vector<std::uint64_t>& kept) const;

  const Graph& graph_;
  Communicator& comm_;
  std::filesystem::path folder_;
  std::string prefix_;
  Identity identity_;
  std::optional<Claim> claim_;
  std::vector<Manifest> older_;  // not yet checked; the newest last
  std::optional<Manifest> newest_;
  std::uint64_t last_generation_ = 0;
  std::size_t damaged_ = 0;
};

}  // namespace graphbsp
