// A file that the ranks write at once, each its own bytes, from any number of nodes.
//
// A network file system's client sends whole pages back to its server. Two nodes that write
// different bytes of one page therefore overwrite each other, and neither is told. So each page has
// one writer here: a rank writes the pages that it fills alone, and rank 0 writes all others.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/file.hpp"

namespace graphbsp {

class SharedFile {
 public:
  /// Collective: opens a file that rank 0 has made. Errors speak of `name`.
  SharedFile(Communicator& comm, const std::filesystem::path& path, const std::string& name);

  /// For reading, and for rank 0's own writes to pages that no other rank fills.
  const File& file() const { return file_; }

  /// From any thread. No byte may be written twice.
  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  /// Collective: rank 0 writes the parts of pages that the others hold, which frees their memory.
  void flush();
  /// Collective: all that was written is then on the disk.
  void sync();

 private:
  void hold(std::uint64_t offset, std::span<const std::byte> bytes);

  Communicator& comm_;
  std::uint64_t page_bytes_;
  File file_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::vector<std::byte>> fragments_;  // by offset; each within a page
};

/// Has this node look the names in `path` up again. NFS remembers them for up to a minute, so it
/// would miss a file that another node has just made, or open the one that had the name before.
void refresh_names(const std::filesystem::path& path);

/// Collective: refuses a place where rank 0 does not get what the other ranks write. It tries that
/// on the file at `path`, which rank 0 has made and nobody needs. Errors speak of `name`.
void require_shared(Communicator& comm, const std::filesystem::path& path, const std::string& name);

}  // namespace graphbsp
