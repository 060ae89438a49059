#include "graphbsp/core/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/session.hpp"

namespace graphbsp {
namespace {

int flags_for(File::Mode mode) {
  if (mode == File::Mode::kRead) return O_RDONLY;
  return mode == File::Mode::kUpdate ? O_RDWR : O_RDWR | O_CREAT | O_TRUNC;
}

Error cannot(const char* action, const std::string& name) {
  return failure("cannot {} {}: {}", action, name, std::strerror(errno));
}

}  // namespace

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

File::File(const std::filesystem::path& path, Mode mode, std::string name)
    : File(open(path.c_str(), flags_for(mode) | O_CLOEXEC, 0666), std::move(name)) {
  if (descriptor_ >= 0) return;
  if (mode == Mode::kRead) throw bad_input("cannot open {}: {}", name_, std::strerror(errno));
  throw cannot("write", name_);
}

File File::scratch() {
  const std::filesystem::path& folder = Session::current().settings().scratch;
  const std::string name = fmt::format("a scratch file in {} (--scratch)", folder.string());
  // Not O_TMPFILE, which network file systems lack.
  std::string path = folder / "graphbsp-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw cannot("make", name);
  unlink(path.c_str());
  return {descriptor, name};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  name_.swap(other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::uint64_t File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) throw cannot("read", name_);
  return status.st_size;
}

void File::read(std::uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t got = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw cannot("read", name_);
    if (got == 0) throw bad_input("{} is cut short: it ends before byte {}", name_, offset + 1);
    offset += got;
    into = into.subspan(got);
  }
}

void File::read_slices(
    std::uint64_t begin, std::uint64_t end,
    const std::function<void(std::uint64_t, std::span<const std::byte>)>& visit) const {
  Buffer<std::byte> slice;
  for (std::uint64_t offset = begin; offset < end; offset += slice.size()) {
    slice.resize(std::min<std::uint64_t>(end - offset, 256 * kKiB));
    read(offset, slice);
    visit(offset, slice);
  }
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) throw cannot("write", name_);
    offset += put;
    bytes = bytes.subspan(put);
  }
}

void File::sync() const {
  if (fsync(descriptor_) != 0) throw cannot("write", name_);
}

// Not posix_fallocate: where the file system lacks the call, that touches every block instead, and
// can write zeros over what another node has just written.
void File::reserve(std::uint64_t bytes) const {
  int status = 0;
  do {
    status = fallocate(descriptor_, 0, 0, static_cast<off_t>(bytes));
  } while (status != 0 && errno == EINTR);
  if (status != 0 && (errno == EOPNOTSUPP || errno == ENOSYS)) {
    status = size() < bytes ? ftruncate(descriptor_, static_cast<off_t>(bytes)) : 0;
  }
  if (status == 0) return;
  const int error = errno;
  throw failure("cannot write {} to {}: {}", format_bytes(bytes), name_, std::strerror(error));
}

void File::forget() const { posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED); }

void File::read_ahead(std::uint64_t offset, std::uint64_t bytes) const {
  if (bytes > 0) posix_fadvise(descriptor_, offset, bytes, POSIX_FADV_WILLNEED);
}

void File::discard(std::uint64_t offset, std::uint64_t bytes) const {
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, bytes);
}

}  // namespace graphbsp
