#include "src/checkpoint/checkpoints.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <numeric>
#include <set>
#include <sstream>

#include "graphbsp/core/error.hpp"
#include "src/checkpoint/state_file.hpp"
#include "src/core/checksum.hpp"

namespace graphbsp {
namespace fs = std::filesystem;
namespace {

constexpr const char* kManifest = "manifest";
constexpr const char* kUncommitted = "uncommitted";
constexpr const char* kState = "state";

std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace

void check_checkpoint_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) == 0) return;
  throw bad_input("cannot write checkpoints to {}: {}", folder.string(),
                  error ? error.message() : std::strerror(errno));
}

bool Checkpoints::began_with_first_defaults(const fs::path& folder, const std::string& prefix) {
  return std::ranges::any_of(fs::directory_iterator(folder), [&](const fs::path& path) {
    if (!path.filename().string().starts_with(prefix + ".") ||
        !path.string().ends_with(kManifest)) {
      return false;
    }
    const std::optional<Manifest> manifest = Manifest::parse(contents_of(path));
    return manifest && manifest->first_defaults;
  });
}

Checkpoints::Checkpoints(const Graph& graph, fs::path folder, std::string prefix, Identity identity)
    : graph_(graph),
      comm_(graph.comm().all_teams()),
      folder_(std::move(folder)),
      prefix_(std::move(prefix)),
      identity_(std::move(identity)) {
  const fs::path lock = folder_ / (prefix_ + ".lock");
  if (comm_.is_root()) {
    check_checkpoint_folder(folder_);
    claim_.emplace(lock, "checkpoints to " + folder_.string());
  }
  require_shared(comm_, lock, "--checkpoint " + folder_.string());
  read_manifests();
  find_newest();
}

Checkpoints::~Checkpoints() {
  // Rows that no checkpoint refers to are of no use, and may be what has filled the disk.
  if (claim_ && last_generation_ == 0) unlink(rows_path(folder_, prefix_).c_str());
}

fs::path Checkpoints::path_of(std::uint64_t generation, const char* ending) const {
  return folder_ / fmt::format("{}.{}.{}", prefix_, generation, ending);
}

std::vector<std::uint64_t> Checkpoints::generations_on_disk() const {
  std::set<std::uint64_t> generations;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix_ + ".")) continue;
    std::uint64_t generation = 0;
    std::from_chars(&name[prefix_.size() + 1], name.data() + name.size(), generation);
    if (generation > 0) generations.insert(generation);
  }
  return {generations.begin(), generations.end()};
}

void Checkpoints::read_manifests() {
  std::vector<std::uint64_t> generations;
  if (comm_.is_root()) generations = generations_on_disk();
  last_generation_ = comm_.max(generations.empty() ? 0 : generations.back());
  std::erase_if(generations, [&](std::uint64_t g) { return !fs::exists(path_of(g, kManifest)); });

  for (std::size_t i = 0; comm_.any(i < generations.size()); ++i) {
    const std::optional<Manifest> manifest = Manifest::parse(
        comm_.broadcast(comm_.is_root() ? contents_of(path_of(generations[i], kManifest)) : ""));
    if (!manifest) {
      ++damaged_;
      continue;
    }
    if (manifest->version != Manifest::kVersion) {
      throw bad_input("the checkpoint in {} has format {}, which needs a later graphbsp",
                      folder_.string(), manifest->version);
    }
    if (const std::string other = difference(manifest->identity, identity_); !other.empty()) {
      throw bad_input("the checkpoint in {} is of a run with {}: remove it, or name another folder",
                      folder_.string(), other);
    }
    older_.push_back(*manifest);
  }
}

bool Checkpoints::is_whole(const Manifest& manifest) {
  const fs::path path = path_of(manifest.generation, kState);
  const std::uint64_t bytes = std::reduce(manifest.sections.begin(), manifest.sections.end());
  if (comm_.any(!fs::exists(path))) return false;
  // Asked of the open file, as NFS may otherwise answer with a size that it saw earlier.
  const File file(path, File::Mode::kRead);
  if (comm_.any(file.size() != bytes)) return false;
  return comm_.sum(checksum_share(file, 0, bytes, comm_.rank(), comm_.size())) ==
         manifest.state_checksum;
}

void Checkpoints::find_newest() {
  for (newest_.reset(); !newest_ && !older_.empty(); older_.pop_back()) {
    if (is_whole(older_.back())) {
      newest_ = older_.back();
    } else {
      ++damaged_;
    }
  }
}

void Checkpoints::fall_back() {
  ++damaged_;
  find_newest();
}

void Checkpoints::restore(const State& state) {
  read_state(graph_, state, File(path_of(newest_->generation, kState), File::Mode::kRead),
             *newest_);
}

void Checkpoints::save(const State& state, std::uint64_t loop, std::uint64_t supersteps) {
  Manifest manifest;
  manifest.first_defaults = newest_ && newest_->first_defaults;
  manifest.generation = ++last_generation_;
  manifest.loop = loop;
  manifest.supersteps = supersteps;
  manifest.identity = identity_;
  const fs::path path = path_of(manifest.generation, kState);
  if (comm_.is_root()) const File made(path, File::Mode::kCreate);
  try {
    SharedFile file(comm_, path, path.string());
    write_state(graph_, state, file, manifest);
  } catch (...) {
    if (comm_.is_root()) unlink(path.c_str());  // it may be what has filled the disk
    throw;
  }

  if (comm_.is_root()) {
    const std::string text = manifest.text();
    const File file(path_of(manifest.generation, kUncommitted), File::Mode::kCreate);
    file.write(0, std::as_bytes(std::span(text)));
    file.sync();
    fs::rename(file.name(), path_of(manifest.generation, kManifest));
    fsync(File(folder_, File::Mode::kRead).descriptor());  // not every file system can
    remove_except({manifest.generation, newest_ ? newest_->generation : 0});
  }
  comm_.barrier();
  newest_ = manifest;
}

void Checkpoints::remove_except(const std::vector<std::uint64_t>& kept) const {
  for (const std::uint64_t generation : generations_on_disk()) {
    if (std::ranges::contains(kept, generation)) continue;
    for (const char* ending : {kManifest, kUncommitted, kState}) {
      unlink(path_of(generation, ending).c_str());
    }
  }
}

void Checkpoints::remove_all() {
  if (!comm_.is_root()) return;
  remove_except({});
  unlink(rows_path(folder_, prefix_).c_str());
  claim_.reset();
}

}  // namespace graphbsp
