// A file that all ranks write, and that appears under its name whole or not at all.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/file.hpp"
#include "graphbsp/io/destination.hpp"
#include "src/comm/shared_file.hpp"
#include "src/core/claim.hpp"

namespace graphbsp {

/// All but `write`, `write_next` and `take_checksum` is collective.
class OutputFile {
 public:
  /// Throws what the constructor would, and leaves no trace. Returns whether it is a stream.
  static bool check(Communicator& comm, const Destination& destination);

  /// Claims a temporary name beside the destination, which proves that it can be written.
  OutputFile(Communicator& comm, const Destination& destination);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  Communicator& comm() const { return comm_; }
  bool streaming() const { return streaming_; }
  /// Where the bytes are until `commit`.
  const std::filesystem::path& working_path() const { return working_; }
  const File& file() const { return file_->file(); }

  /// Works in `path` instead, which outlives a failed run, and keeps a checksum of what is written.
  void work_in(const std::filesystem::path& path);
  /// Of what this rank has written since it was last taken.
  std::uint64_t take_checksum() { return std::exchange(checksum_, 0); }

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  /// Sends the partial pages that wait in memory to rank 0 (SharedFile::flush). Call it once a
  /// round, best before the round's writes, so that no rank waits for another's disk.
  void flush();
  /// All that was written is then on the disk.
  void sync();
  /// For rank 0 of a stream.
  void write_next(std::span<const std::byte> bytes);

  /// Once every rank's bytes are on the disk, rank 0 calls `complete` and gives the file its name.
  void commit(const std::function<void()>& complete = {});

 private:
  struct Extent {
    std::uint64_t offset;
    std::uint64_t bytes;
  };

  void write_behind(Extent written);
  void claim_temporary();
  void publish();

  Communicator& comm_;
  Destination destination_;
  bool streaming_ = false;
  std::optional<Claim> temporary_;  // on rank 0
  std::filesystem::path working_;
  std::optional<SharedFile> file_;
  int stream_ = -1;
  std::deque<Extent> cached_;
  std::uint64_t cached_bytes_ = 0;
  bool checksummed_ = false;
  std::uint64_t checksum_ = 0;
};

}  // namespace graphbsp
