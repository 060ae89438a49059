#include "src/io/result/output_place.hpp"

#include <unistd.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <cstring>

#include "src/io/bytes/decompress.hpp"
#include "src/io/read/list_files.hpp"

namespace graphbsp {
namespace fs = std::filesystem;
namespace {

/// The folders whose parts would include the output, innermost first.
std::vector<fs::path> folders_listing(const fs::path& output) {
  std::vector<fs::path> folders;
  if (is_stream(output)) return folders;
  std::error_code ignored;
  for (fs::path inner = fs::weakly_canonical(fs::absolute(followed(output)), ignored);
       inner.has_filename() && is_part_name(inner.filename()); inner = inner.parent_path()) {
    folders.push_back(inner.parent_path());
  }
  return folders;
}

}  // namespace

ResultFormat format_for(const fs::path& path) {
  const std::string ending = boost::to_lower_copy(path.extension().string());
  return ending == ".h5" || ending == ".hdf5" ? ResultFormat::kHdf5 : ResultFormat::kTsv;
}

std::optional<int> descriptor_named(const fs::path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return std::nullopt;
  const std::string number = path.filename();
  int descriptor = -1;
  std::from_chars(number.data(), number.data() + number.size(), descriptor);
  return descriptor;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return descriptor_named(path) || fs::is_other(path, ignored);
}

fs::path followed(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code ignored;
  for (int link = 0; link < kMaxLinks && fs::is_symlink(path, ignored); ++link) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

Error unwritable(const fs::path& path) {
  return bad_input("cannot write {}: {}", path.string(), std::strerror(errno));
}

void refuse_packed_name(const fs::path& path) {
  if (unpacked_name(path) == path) return;
  throw bad_input("{} would not be compressed: pipe --output - to a compressor", path.string());
}

void protect_inputs(const fs::path& output, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  const bool exists = fs::is_regular_file(output, ignored);
  const std::vector<fs::path> folders = folders_listing(output);
  for (const std::string& input : inputs) {
    for (const std::string& file : exists ? files_of(input) : std::vector<std::string>()) {
      if (!fs::equivalent(output, is_standard_input(file) ? "/dev/stdin" : file, ignored)) continue;
      throw bad_input("the output {} is an input of this run: name another", output.string());
    }
    for (const fs::path& folder : folders) {
      if (!fs::equivalent(folder, input, ignored)) continue;
      throw bad_input(
          "the output {} would be read as a part of the folder {}: name one outside it with "
          "--output",
          output.string(), input);
    }
  }
}

void protect_inputs_from_checkpoints(const fs::path& folder,
                                     const std::vector<std::string>& inputs) {
  std::error_code ignored;
  for (const fs::path& outer : folders_listing(folder / "graphbsp.rows")) {
    for (const std::string& input : inputs) {
      if (!fs::equivalent(outer, input, ignored)) continue;
      throw bad_input(
          "checkpoints in {} would be read as parts of the folder {}: name a folder outside it "
          "with --checkpoint",
          folder.string(), input);
    }
  }
}

void require_space(const fs::path& path, std::uint64_t bytes) {
  if (is_stream(path)) return;
  std::error_code unknown;  // leaves the largest number
  const std::uint64_t room =
      fs::space(fs::absolute(followed(path)).parent_path(), unknown).available;
  if (bytes <= room) return;
  throw failure("{} would take {}, and its disk has only {} of space left", path.string(),
                format_bytes(bytes), format_bytes(room));
}

}  // namespace graphbsp
