#include "tests/support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "graphbsp/core/clock.hpp"

namespace graphbsp::testing {
namespace fs = std::filesystem;

Words operator+(Words first, const Words& second) {
  first.append_range(second);
  return first;
}

Words words(const std::string& text) {
  std::istringstream in(text);
  return {std::istream_iterator<std::string>(in), {}};
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::string data_file(const std::string& name) { return fs::path(GRAPHBSP_TEST_DATA) / name; }
std::string built(const std::string& name) { return fs::path(GRAPHBSP_BUILD_FOLDER) / name; }
std::string source_file(const std::string& name) { return fs::path(GRAPHBSP_SOURCES) / name; }

Words launcher(int ranks) {
  if (ranks == 1) return {};
  // Without the setting, Open MPI 4 takes two seconds over every failed run.
  return {"env", "OMPI_MCA_odls_base_sigkill_timeout=0", GRAPHBSP_MPIEXEC, "-np",
          std::to_string(ranks)};
}

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "graphbsp-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& contents) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name) << contents;
  return path_ / name;
}

Words Folder::list(const std::string& inner) const {
  Words names;
  for (const auto& entry : fs::directory_iterator(path_ / inner)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Outcome Folder::run(const Words& command, const std::string& input) const {
  return Process(path_, command, input).wait();
}

Outcome Folder::graphbsp(const Words& arguments, int ranks, const std::string& input) const {
  return run(launcher(ranks) + Words{built("graphbsp")} + arguments, input);
}

Outcome Folder::succeed(const Words& arguments, int ranks) const {
  Outcome outcome = graphbsp(arguments, ranks);
  if (outcome.status == 0) return outcome;
  throw std::runtime_error("status " + std::to_string(outcome.status) + ": " + outcome.err);
}

Process::Process(const fs::path& folder, const Words& command, const std::string& input) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, streams_.write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, streams_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, streams_.write("err", "").c_str(), O_WRONLY, 0);
  // Open MPI's runs otherwise share a folder, and one that ends can remove it under one that
  // starts.
  Words words = Words{"env", "--chdir=" + folder.string(),
                      "OMPI_MCA_orte_tmpdir_base=" + streams_.path().string()} +
                command;
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const int error = posix_spawnp(&id_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::await(const std::function<bool()>& condition) const {
  constexpr double kHangSeconds = 240;
  for (const double start = now(); !condition(); usleep(1000)) {
    if (now() - start > kHangSeconds) throw std::runtime_error("it hangs: " + err_so_far());
  }
}

void Process::await_err(const std::string& text) const {
  await([&] { return err_so_far().contains(text); });
}

Outcome Process::wait() {
  int status = 0;
  await([&] { return waitpid(id_, &status, WNOHANG) != 0; });
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams_.read("out"),
          streams_.read("err")};
}

}  // namespace graphbsp::testing
