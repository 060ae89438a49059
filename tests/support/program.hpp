// Runs programs as a user would, in a folder of the test's own.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace graphbsp::testing {

using Words = std::vector<std::string>;
Words operator+(Words first, const Words& second);
/// Split at spaces.
Words words(const std::string& text);

std::string read_file(const std::filesystem::path& path);

/// A real graph, such as "snap/wiki-Vote.txt". Use it after SKIP_WITHOUT_DATA().
std::string data_file(const std::string& name);
#define SKIP_WITHOUT_DATA()                                             \
  if (!std::filesystem::exists(::graphbsp::testing::data_file("snap"))) \
  GTEST_SKIP() << "no graphs in GRAPHBSP_TEST_DATA"

/// For tests of a tight --memory, which a sanitizer's own memory would use up.
#define SKIP_IF_SANITIZED() \
  if (::graphbsp::testing::kSanitized) GTEST_SKIP() << "no tight budget holds a sanitizer"
#ifdef GRAPHBSP_SANITIZED
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

/// A program that the build made: "graphbsp", or "examples/widest_path".
std::string built(const std::string& name);
/// A file of the checkout.
std::string source_file(const std::string& name);
/// The words that start a program on `ranks` ranks; none for one.
Words launcher(int ranks);

struct Outcome {
  int status;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;
};

/// Removed, with all in it, at the end of the test.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;
  std::string read(const std::string& name) const { return read_file(path_ / name); }
  /// What the folder or one in it holds, sorted; hidden files too.
  Words list(const std::string& inner = "") const;

  /// These run in the folder, with `input` on standard input.
  Outcome run(const Words& command, const std::string& input = "") const;
  Outcome graphbsp(const Words& arguments, int ranks = 1, const std::string& input = "") const;
  /// Throws, with the program's message, unless it succeeds.
  Outcome succeed(const Words& arguments, int ranks = 1) const;

 private:
  std::filesystem::path path_;
};

/// A program that runs while the test goes on.
class Process {
 public:
  Process(const std::filesystem::path& folder, const Words& command, const std::string& input = "");
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t id() const { return id_; }
  std::string err_so_far() const { return streams_.read("err"); }
  /// These throw if the program takes so long that it must hang.
  void await(const std::function<bool()>& condition) const;
  void await_err(const std::string& text) const;
  Outcome wait();

 private:
  Folder streams_;
  pid_t id_;
};

}  // namespace graphbsp::testing
