#pragma once

#include <memory>
#include <string>

namespace shoal::io {

/// Makes its holder the only writer in a result folder. The lock ends with the process, however
/// that ends. It makes the folder, and removes it again if it stays empty.
class FolderLock {
 public:
  /// Throws IoError if another holds the lock.
  explicit FolderLock(const std::string& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::io
