// A file that only one run at a time can hold, and that goes with its holder. The lock ends with
// the process, so what a killed run leaves behind is taken over by the next.
#pragma once

#include <filesystem>
#include <string>

namespace graphbsp {

class Claim {
 public:
  /// Makes an empty file at `path`. Errors are bad input and speak of `purpose`.
  Claim(std::filesystem::path path, const std::string& purpose);
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Keeps the file, under another name.
  void rename_to(const std::filesystem::path& target);

  /// For a process that is about to die. Safe in a signal handler.
  static void remove_all();

 private:
  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace graphbsp
