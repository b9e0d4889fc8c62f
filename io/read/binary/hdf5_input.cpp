#include "read/binary/hdf5_input.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <shoal/io/messages.hpp>

namespace shoal::io::hdf5 {
namespace {

Descriptor open_descriptor(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) fail_with_errno("cannot open " + printable(path));
  return file;
}

std::string in_use(const std::string& path) {
  return printable(path) + " is open for writing; wait until its writer has closed it";
}

}  // namespace

void require_no_writer(const std::string& path) {
  const Descriptor file = open_descriptor(path);
  // A writer holds a lock. Any other failure only means that the file system has no locks.
  if (::flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw IoError(in_use(path));
  }
}

Input::Input(const std::string& path) : path_(path), descriptor_(open_descriptor(path)) {
  if (::fstat(descriptor_.get(), &opened_) != 0) fail_with_errno("cannot open " + printable(path));
  require_no_writer(path);
  try {
    file_ = open_file(path);
  } catch (const IoError& error) {
    // In the newer formats a writer also sets a flag, which a crash leaves set.
    if (std::string_view(error.what()).find("already open for write") == std::string::npos) throw;
    throw IoError(in_use(path) + ", or if that has crashed, run: h5clear -s --increment=0 " +
                  shell_word(path));
  }
}

void Input::require_unchanged() const {
  struct stat now {};
  if (::fstat(descriptor_.get(), &now) != 0) fail_with_errno("cannot read " + printable(path_));
  if (now.st_size != opened_.st_size || now.st_mtim.tv_sec != opened_.st_mtim.tv_sec ||
      now.st_mtim.tv_nsec != opened_.st_mtim.tv_nsec) {
    throw IoError(printable(path_) + " was written to while it was being read");
  }
}

}  // namespace shoal::io::hdf5
