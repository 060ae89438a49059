#include "src/io/result/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "graphbsp/core/error.hpp"
#include "src/core/checksum.hpp"
#include "src/io/result/output_place.hpp"

namespace graphbsp {
namespace fs = std::filesystem;
namespace {

void refuse_existing(const Destination& destination) {
  if (destination.overwrite || !fs::exists(destination.path)) return;
  throw bad_input("{} exists already: name it with --output to replace it",
                  destination.path.string());
}

void check_stream(const Destination& destination) {
  const fs::path& path = destination.path;
  if (destination.format == ResultFormat::kHdf5) {
    throw bad_input("HDF5 needs a regular file, and {} is none", path.string());
  }
  const std::optional<int> descriptor = descriptor_named(path);
  if ((descriptor ? fcntl(*descriptor, F_GETFD) : access(path.c_str(), W_OK)) < 0)
    throw unwritable(path);
}

}  // namespace

bool OutputFile::check(Communicator& comm, const Destination& destination) {
  // To open and close a named pipe would end its reader.
  const bool stream = comm.any(comm.is_root() && is_stream(destination.path));
  if (stream) {
    if (comm.is_root()) check_stream(destination);
    return true;
  }
  const OutputFile trial(comm, destination);
  require_shared(comm, trial.working_, destination.path.string());
  return false;
}

OutputFile::OutputFile(Communicator& comm, const Destination& destination)
    : comm_(comm),
      destination_(destination),
      streaming_(comm.any(comm.is_root() && is_stream(destination.path))) {
  const fs::path& path = destination.path;
  if (streaming_) {
    if (!comm.is_root()) return;
    check_stream(destination);
    const std::optional<int> descriptor = descriptor_named(path);
    stream_ = descriptor ? dup(*descriptor) : open(path.c_str(), O_WRONLY);
    if (stream_ < 0) throw unwritable(path);
    return;
  }
  if (comm.is_root()) claim_temporary();
  working_ = comm.broadcast(temporary_ ? temporary_->path().string() : "");
  file_.emplace(comm, working_, path.string());
  comm.barrier();
}

OutputFile::~OutputFile() {
  if (stream_ >= 0) close(stream_);
}

void OutputFile::claim_temporary() {
  const fs::path& path = destination_.path;
  const fs::path target = followed(path);
  std::error_code ignored;
  if (fs::is_directory(target, ignored) || !target.has_filename()) {
    throw bad_input("the output {} is a folder: name a file", path.string());
  }
  if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) throw unwritable(path);
  refuse_packed_name(path);
  refuse_existing(destination_);

  temporary_.emplace(target.parent_path() / ("." + target.filename().string() + ".partial"),
                     path.string());
  if (fs::exists(target)) {  // a private result stays private
    fs::permissions(temporary_->path(), fs::status(target).permissions() | fs::perms::owner_write,
                    ignored);
  }
}

void OutputFile::work_in(const fs::path& path) {
  if (streaming_) throw bad_input("rows that go to a stream cannot be kept in a checkpoint");
  if (comm_.is_root() && !fs::exists(path)) const File made(path, File::Mode::kCreate);
  file_.emplace(comm_, path, path.string());
  working_ = path;
  checksummed_ = true;
}

void OutputFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  file_->write(offset, bytes);
  if (checksummed_) checksum_ += checksum_at(offset, bytes);
  write_behind({offset, bytes.size()});
}

// The disk starts at once, beside the computing, and leaves little for the final sync. What it has
// taken leaves the page cache, so that a long result reuses a few pages and displaces nothing.
void OutputFile::write_behind(Extent written) {
  constexpr std::uint64_t kWorthStarting = 64 << 10;
  constexpr std::uint64_t kCachedBytes = 128 << 20;
  if (written.bytes < kWorthStarting) return;
  const int descriptor = file().descriptor();
  sync_file_range(descriptor, written.offset, written.bytes, SYNC_FILE_RANGE_WRITE);
  cached_.push_back(written);
  for (cached_bytes_ += written.bytes; cached_bytes_ > kCachedBytes; cached_.pop_front()) {
    posix_fadvise(descriptor, cached_.front().offset, cached_.front().bytes, POSIX_FADV_DONTNEED);
    cached_bytes_ -= cached_.front().bytes;
  }
}

void OutputFile::write_next(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t put = ::write(stream_, bytes.data(), bytes.size());
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) throw failure("cannot write {}: {}", destination_.path.string(), strerror(errno));
    bytes = bytes.subspan(put);
  }
}

void OutputFile::flush() {
  if (!streaming_) file_->flush();
}

void OutputFile::sync() { streaming_ ? comm_.barrier() : file_->sync(); }

void OutputFile::commit(const std::function<void()>& complete) {
  sync();
  if (comm_.is_root() && !streaming_) {
    if (complete) complete();
    publish();
  }
  comm_.barrier();
}

void OutputFile::publish() {
  refuse_existing(destination_);
  const fs::path target = followed(destination_.path);
  if (working_ != temporary_->path()) {
    std::error_code ignored;
    fs::permissions(working_, fs::status(temporary_->path()).permissions(), ignored);
    if (rename(working_.c_str(), target.c_str()) == 0) return;
    // The checkpoint folder is on another file system.
    const File rows(working_, File::Mode::kRead);
    const File copy(temporary_->path(), File::Mode::kUpdate, destination_.path.string());
    rows.read_slices(0, rows.size(), [&](std::uint64_t offset, std::span<const std::byte> slice) {
      copy.write(offset, slice);
    });
    copy.sync();
  }
  temporary_->rename_to(target);
}

}  // namespace graphbsp
