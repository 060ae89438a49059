#include "src/comm/shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/error.hpp"

namespace graphbsp {
namespace fs = std::filesystem;
namespace {

/// A fragment travels as this, and then its bytes, padded to a page.
struct FragmentHeader {
  std::uint64_t offset;
  std::uint64_t bytes;
};

std::uint64_t largest_page(Communicator& comm) { return comm.max(sysconf(_SC_PAGESIZE)); }

Error not_shared(const std::string& problem) {
  return bad_input("{}: put it on a file system that all nodes share", problem);
}

File open_shared(Communicator& comm, const fs::path& path, const std::string& name) {
  if (!comm.is_root()) refresh_names(path);
  if (!fs::exists(path)) throw not_shared(fmt::format("rank {} cannot see {}", comm.rank(), name));
  return {path, File::Mode::kUpdate, name};
}

}  // namespace

// Agreeing on the page size also makes the others wait until rank 0 has made the file.
SharedFile::SharedFile(Communicator& comm, const fs::path& path, const std::string& name)
    : comm_(comm), page_bytes_(largest_page(comm)), file_(open_shared(comm, path, name)) {}

void SharedFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (comm_.is_root()) return file_.write(offset, bytes);
  const std::size_t head =
      std::min(bytes.size(), (page_bytes_ - offset % page_bytes_) % page_bytes_);
  const std::size_t tail = (bytes.size() - head) % page_bytes_;
  hold(offset, bytes.first(head));
  file_.write(offset + head, bytes.subspan(head, bytes.size() - head - tail));
  hold(offset + bytes.size() - tail, bytes.last(tail));
}

// Neighbouring fragments are joined, so that many small writes in a row still fill their pages.
void SharedFile::hold(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  const std::scoped_lock lock(mutex_);
  const auto join_next = [&](auto left) {
    const std::uint64_t end = left->first + left->second.size();
    const auto right = fragments_.find(end);
    if (end % page_bytes_ == 0 || right == fragments_.end()) return false;
    left->second.append_range(right->second);
    fragments_.erase(right);
    return true;
  };
  auto fragment = fragments_.try_emplace(offset, bytes.begin(), bytes.end()).first;
  join_next(fragment);
  if (fragment != fragments_.begin()) {
    if (const auto before = std::prev(fragment); join_next(before)) fragment = before;
  }
  if (fragment->second.size() < page_bytes_) return;
  file_.write(fragment->first, fragment->second);
  fragments_.erase(fragment);
}

void SharedFile::flush() {
  if (comm_.size() == 1) return;
  const std::size_t record_bytes = sizeof(FragmentHeader) + page_bytes_;
  Buffer<std::byte> records(fragments_.size() * record_bytes, std::byte{0});
  std::byte* record = records.data();
  for (const auto& [offset, bytes] : fragments_) {
    const FragmentHeader header{offset, bytes.size()};
    std::memcpy(record, &header, sizeof(header));
    std::ranges::copy(bytes, record + sizeof(header));
    record += record_bytes;
  }
  fragments_.clear();
  const auto receive = [&](int /*sender*/, std::span<const std::byte> slice) {
    for (; !slice.empty(); slice = slice.subspan(record_bytes)) {
      FragmentHeader header{};
      std::memcpy(&header, slice.data(), sizeof(header));
      file_.write(header.offset, slice.subspan(sizeof(header), header.bytes));
    }
  };
  const Parcel parcel{0, records.span()};
  comm_.exchange({&parcel, 1}, record_bytes, {.expect = {}, .receive = receive});
}

void SharedFile::sync() {
  flush();
  file_.sync();
  comm_.barrier();
}

// Opening a folder makes the client ask the server whether it has changed.
void refresh_names(const fs::path& path) {
  fs::path folder = ".";
  for (const fs::path& name : path) {
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) close(descriptor);
    folder /= name;
  }
}

// Each rank fills a page with its number. This finds a folder of the same name on each node's own
// disk, and a mount of an object store, which keeps only one node's copy of a file.
void require_shared(Communicator& comm, const fs::path& path, const std::string& name) {
  if (comm.size() == 1) return;
  const std::uint64_t page_bytes = largest_page(comm);
  if (comm.is_root()) fs::resize_file(path, comm.size() * page_bytes);
  SharedFile shared(comm, path, name);
  const std::vector<int> page(page_bytes / sizeof(int), comm.rank());
  if (!comm.is_root()) {
    shared.write(comm.rank() * page_bytes, std::as_bytes(std::span(page)));
    shared.file().sync();
  }
  comm.barrier();
  for (int rank = 1; comm.is_root() && rank < comm.size(); ++rank) {
    int found = 0;
    shared.file().read(rank * page_bytes, std::as_writable_bytes(std::span(&found, 1)));
    if (found == rank) continue;
    throw not_shared(fmt::format("what rank {} writes to {} does not reach rank 0", rank, name));
  }
}

}  // namespace graphbsp
