#include "src/core/claim.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "graphbsp/core/error.hpp"

namespace graphbsp {
namespace {

/// For the signal handler of a command line, which holds two at most. More are simply not listed.
std::array<std::atomic<const char*>, 4> held{};

void replace_held(const char* before, const char* after) {
  for (std::atomic<const char*>& slot : held) {
    if (const char* expected = before; slot.compare_exchange_strong(expected, after)) return;
  }
}

}  // namespace

Claim::Claim(std::filesystem::path path, const std::string& purpose)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)) {
  if (descriptor_ < 0) throw bad_input("cannot write {}: {}", purpose, std::strerror(errno));
  // Lock one byte far past the end. SMB's locks are mandatory, so a lock on the data would keep
  // this run's other ranks from writing it.
  struct flock lock{};
  lock.l_type = F_WRLCK;
  lock.l_start = INT64_MAX / 2;
  lock.l_len = 1;
  // Any other failure means a file system without locks, which is no reason to stop.
  const bool locked =
      fcntl(descriptor_, F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES);
  struct stat opened{};
  struct stat named{};
  if (locked || fstat(descriptor_, &opened) != 0 || stat(path_.c_str(), &named) != 0 ||
      opened.st_ino != named.st_ino || ftruncate(descriptor_, 0) != 0) {
    close(descriptor_);
    // On NFS 3 the lock of a dead node stays until that node is back.
    throw bad_input("another run is writing {}; if its node has died, remove {}", purpose,
                    path_.string());
  }
  replace_held(nullptr, path_.c_str());
}

Claim::~Claim() {
  if (!path_.empty()) {
    replace_held(path_.c_str(), nullptr);
    unlink(path_.c_str());
  }
  close(descriptor_);
}

void Claim::rename_to(const std::filesystem::path& target) {
  replace_held(path_.c_str(), nullptr);
  std::filesystem::rename(path_, target);
  path_.clear();
}

void Claim::remove_all() {
  for (std::atomic<const char*>& slot : held) {
    if (const char* path = slot.exchange(nullptr)) unlink(path);
  }
}

}  // namespace graphbsp
