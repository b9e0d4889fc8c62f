#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <shoal/io/messages.hpp>
#include <utility>

namespace shoal::io {

/// Owns a POSIX file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

/// Makes the name of a file durable. Not every file system can sync a folder. The message of an
/// error starts with `failure`.
inline void sync_folder_of(const std::filesystem::path& file, const std::string& failure) {
  const Descriptor folder(
      ::open((file.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.get() >= 0 && ::fsync(folder.get()) != 0 && errno != EINVAL) fail_with_errno(failure);
}

}  // namespace shoal::io
