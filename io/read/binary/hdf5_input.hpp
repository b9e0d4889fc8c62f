#pragma once

#include <sys/stat.h>

#include "descriptor.hpp"
#include "read/binary/hdf5_objects.hpp"

namespace shoal::io::hdf5 {

/// Throws IoError if a program holds the lock that HDF5 takes for writing.
void require_no_writer(const std::string& path);

/// An HDF5 file that no program is writing. HDF5 reads whatever a writer has not yet stored as
/// zeros, so the rows of any other file cannot be trusted.
class Input {
 public:
  /// Opens a file, and throws if it is open for writing. The caller must hold a Lock.
  explicit Input(const std::string& path);

  [[nodiscard]] const Handle& file() const { return file_; }
  /// Throws if the file has been written to since it was opened.
  void require_unchanged() const;

 private:
  std::string path_;
  Descriptor descriptor_;
  struct stat opened_ {};
  Handle file_;
};

}  // namespace shoal::io::hdf5
