#include "src/io/bytes/byte_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <optional>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/file.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kRefillBytes = 128 * kKiB;

/// Found before main, as the next file that MPI opens takes the place of a closed one.
const bool standard_input_is_closed = fcntl(STDIN_FILENO, F_GETFD) < 0;

class FileStream : public ByteStream {
 public:
  explicit FileStream(const std::string& path) : ByteStream(display_name(path)) {
    if (is_standard_input(path) && standard_input_is_closed)
      throw bad_input("cannot read standard input: it is closed");
    if (!is_standard_input(path)) descriptor_ = file_.emplace(path, File::Mode::kRead).descriptor();
    fcntl(descriptor_, F_SETPIPE_SZ, static_cast<int>(kMiB));  // lets a pipe's writer run ahead
  }

 private:
  std::size_t pull(std::span<char> into) override {
    while (true) {
      const ssize_t got = ::read(descriptor_, into.data(), into.size());
      if (got >= 0) return got;
      if (errno == EAGAIN) {
        pollfd readable{descriptor_, POLLIN, 0};
        poll(&readable, 1, -1);
      } else if (errno != EINTR) {
        throw bad_input("cannot read {}: {}", name(), std::strerror(errno));
      }
    }
  }

  std::optional<File> file_;
  int descriptor_ = STDIN_FILENO;
};

class MemoryStream : public ByteStream {
 public:
  MemoryStream(std::string_view bytes, std::string name)
      : ByteStream(std::move(name)), rest_(bytes) {}

 private:
  std::size_t pull(std::span<char> into) override {
    const std::size_t count = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(count);
    return count;
  }

  std::string_view rest_;
};

}  // namespace

std::string_view ByteStream::peek_at_least(std::size_t count) {
  while (ahead_.size() - next_ < count && !ended_) {
    const std::size_t kept = ahead_.size() - next_;
    if (next_ > 0) std::memmove(ahead_.data(), ahead_.data() + std::exchange(next_, 0), kept);
    ahead_.resize(std::max(count + kMinPull, kept + kRefillBytes));
    const std::size_t got = pull(ahead_.span().subspan(kept));
    ahead_.resize(kept + got);
    ended_ = got == 0;
  }
  return {ahead_.data() + next_, ahead_.size() - next_};
}

std::string_view ByteStream::peek(std::size_t count) {
  return peek_at_least(count).substr(0, count);
}

std::size_t ByteStream::read(std::span<char> into) {
  std::size_t filled = 0;
  while (filled < into.size()) {
    const std::span<char> rest = into.subspan(filled);
    std::size_t got = 0;
    if (next_ < ahead_.size() || rest.size() < kMinPull || ended_) {
      got = peek_at_least(1).copy(rest.data(), rest.size());
      skip(got);
    } else {
      got = pull(rest);
      ended_ = got == 0;
    }
    if (got == 0) break;
    filled += got;
  }
  return filled;
}

bool is_standard_input(std::string_view path) {
  return path == "-" || path == "pipein" || path == "/dev/stdin";
}

bool is_read_once(const std::string& path) {
  std::error_code error;
  return is_standard_input(path) || path.starts_with("/dev/fd/") || path.starts_with("/proc/") ||
         std::filesystem::is_other(path, error);
}

std::string display_name(const std::string& path) {
  return is_standard_input(path) ? "standard input" : path;
}

StreamPtr open_raw(const std::string& path) { return std::make_unique<FileStream>(path); }

StreamPtr stream_of(std::string_view bytes, std::string name) {
  return std::make_unique<MemoryStream>(bytes, std::move(name));
}

}  // namespace graphbsp
