#pragma once

#include <shoal/io/snapshot_store.hpp>

#include "folder_lock.hpp"
#include "results/result_folder.hpp"

namespace shoal::io {

/// The right to write a stream's store and its result, which only one process has at a time.
class StreamFolder {
 public:
  /// Throws now if the folder holds something that `existing` does not allow it to replace, or if
  /// one of the inputs would be overwritten.
  StreamFolder(const std::string& path, Existing existing, const std::vector<std::string>& inputs);

  /// Tells whether there is a checkpoint to carry on from.
  [[nodiscard]] bool resumes() const { return resumes_; }
  [[nodiscard]] Checkpoint load_checkpoint() { return store_.load(); }
  void save_checkpoint(const Checkpoint& checkpoint) { store_.save(checkpoint); }
  void save_result(const StreamResult& result) const { result_.write(result); }

  /// Tells whether the files of another stream's result are still there, waiting to be replaced.
  [[nodiscard]] bool holds_another() const { return !outdated_.empty(); }
  /// Removes those files, once this stream's checkpoint has taken the other's place.
  void remove_outdated();

 private:
  FolderLock lock_;
  SnapshotStore store_;
  bool resumes_;
  ResultFolder result_;
  std::vector<std::string> outdated_;
};

}  // namespace shoal::io
