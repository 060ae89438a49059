#include "src/io/read/list_files.hpp"

#include <algorithm>
#include <filesystem>

#include "graphbsp/core/error.hpp"
#include "src/io/bytes/byte_stream.hpp"

namespace graphbsp {
namespace fs = std::filesystem;
namespace {

void list_parts(const fs::path& folder, std::vector<std::string>& paths) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  if (fs::exists(folder / "_temporary", error) && !fs::exists(folder / "_SUCCESS", error)) {
    throw bad_input(
        "{} has a _temporary and no _SUCCESS, so the job that writes it has failed or is still "
        "running",
        folder.string());
  }
  if (fs::exists(folder / "_delta_log", error)) {
    throw bad_input(
        "{} is a Delta table, whose files also hold deleted rows: write it as plain Parquet",
        folder.string());
  }
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (is_part_name(entry->path().filename())) entries.push_back(*entry);
  }
  if (error) throw bad_input("cannot list {}: {}", folder.string(), error.message());
  std::sort(entries.begin(), entries.end());
  for (const fs::directory_entry& entry : entries) {
    if (entry.is_directory(error) && !entry.is_symlink(error)) {
      list_parts(entry.path(), paths);
    } else {
      paths.push_back(entry.path());
    }
  }
}

}  // namespace

bool is_part_name(const std::string& name) { return name[0] != '.' && name[0] != '_'; }

std::vector<std::string> files_of(const std::string& path) {
  std::error_code error;
  if (is_standard_input(path) || !fs::is_directory(path, error)) return {path};
  std::vector<std::string> parts;
  list_parts(path, parts);
  if (parts.empty()) throw bad_input("the folder {} has no part files", path);
  return parts;
}

std::vector<std::string> list_files(const GraphOptions& options) {
  if (options.files.empty()) throw bad_input("no graph is given: name its files with --graph");
  std::vector<std::string> paths;
  for (const std::string& path : options.files) paths.append_range(files_of(path));
  if (std::count_if(paths.begin(), paths.end(), is_standard_input) +
          (is_standard_input(options.vertices_file) ? 1 : 0) >
      1) {
    throw bad_input("standard input is named twice, and can be read only once");
  }
  return paths;
}

}  // namespace graphbsp
