#pragma once

#include <memory>
#include <string>

namespace shoal::io {

/// Makes its holder the only writer in a result folder. The lock is released when the process ends,
/// even by a crash. It creates the folder if need be, and removes it again if it stays empty.
class FolderLock {
 public:
  /// Throws IoError if another run holds the lock. It finishes a replacement of the result that
  /// was cut short.
  explicit FolderLock(const std::string& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  [[nodiscard]] static bool is_held(const std::string& folder);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::io
