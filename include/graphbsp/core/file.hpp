// A file that is read and written at offsets, from any thread. Every failure is an Error that
// names the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

namespace graphbsp {

class File {
 public:
  enum class Mode { kRead, kUpdate, kCreate };

  File(const std::filesystem::path& path, Mode mode) : File(path, mode, path.string()) {}
  /// Errors speak of `name`, for a file that the user does not know by its path.
  File(const std::filesystem::path& path, Mode mode, std::string name);
  /// A file with no name in the scratch folder: it is gone with the process, however that ends.
  static File scratch();

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  std::uint64_t size() const;

  void read(std::uint64_t offset, std::span<std::byte> into) const;
  /// Calls `visit(offset, bytes)` for slices that stay in the cache, from `begin` to before `end`.
  void read_slices(
      std::uint64_t begin, std::uint64_t end,
      const std::function<void(std::uint64_t, std::span<const std::byte>)>& visit) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void sync() const;
  /// Makes the file at least `bytes` long, and takes that space where the file system can.
  void reserve(std::uint64_t bytes) const;
  /// Drops what this node has cached of the file, as other nodes are about to change it.
  void forget() const;
  /// Hints: these bytes will be read soon; these will not be read again, so free their space.
  void read_ahead(std::uint64_t offset, std::uint64_t bytes) const;
  void discard(std::uint64_t offset, std::uint64_t bytes) const;

 private:
  File(int descriptor, std::string name);

  int descriptor_;
  std::string name_;
};

}  // namespace graphbsp
