#include "folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "descriptor.hpp"
#include "results/parents.hpp"
#include "results/replacement.hpp"

namespace shoal::io {
namespace {

constexpr const char* lock_name = ".shoal-lock";

/// Tells whether `path` still refers to the open file.
bool is_named(const Descriptor& file, const std::string& path) {
  struct stat held {};
  struct stat named {};
  return ::fstat(file.get(), &held) == 0 && ::stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino && held.st_dev == named.st_dev;
}

}  // namespace

struct FolderLock::State {
  explicit State(const std::filesystem::path& folder) : path(folder / lock_name) {}

  // The lock is on a file rather than the folder, since NFS locks only what is open for writing.
  std::string path;
  Parents parents{path};
  Descriptor file;
};

FolderLock::FolderLock(const std::string& folder) : state_(std::make_unique<State>(folder)) {
  State& lock = *state_;
  if (std::error_code absent; std::filesystem::is_regular_file(folder, absent)) {
    throw InvalidArgument(printable(folder) + " is a file, not a folder");
  }
  lock.parents.require_made(folder);
  // This loops because the previous holder may remove the file between our opening and locking it.
  while (!is_named(lock.file, lock.path)) {
    lock.file = Descriptor(::open(lock.path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (lock.file.get() < 0) fail_with_errno("cannot write in " + printable(folder));
    // Any other failure is taken to mean that the file system has no locks. A run must work there.
    if (::flock(lock.file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw IoError("another run of Shoal is writing in " + printable(folder));
    }
  }
  finish_replacement(folder);
}

bool FolderLock::is_held(const std::string& folder) {
  const Descriptor file(
      ::open((std::filesystem::path(folder) / lock_name).c_str(), O_RDONLY | O_CLOEXEC));
  return file.get() >= 0 && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

FolderLock::~FolderLock() { ::unlink(state_->path.c_str()); }

}  // namespace shoal::io
