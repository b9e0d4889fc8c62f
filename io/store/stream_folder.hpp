#pragma once

#include <shoal/io/snapshot_store.hpp>

#include "folder_lock.hpp"
#include "results/result_folder.hpp"

namespace shoal::io {

/// Enough of a checkpoint to tell whether a result belongs beside it.
class CheckpointOutline {
 public:
  explicit CheckpointOutline(const ClustererState& checkpoint);

  /// Throws InvalidArgument unless the result is of that checkpoint's rows, or of a window of them.
  void require_result(const StreamResult& result) const;

 private:
  std::vector<Column> columns_;
  Scaling scaling_;
  std::int64_t rows_;
};

/// The right to write a stream's store and its result, which only one process has at a time.
class StreamFolder {
 public:
  /// Throws now if the folder holds something that `existing` does not allow it to replace, or if
  /// one of the inputs would be overwritten.
  StreamFolder(const std::string& path, Existing existing, const std::vector<std::string>& inputs);

  /// Tells whether there is a checkpoint to carry on from.
  [[nodiscard]] bool resumes() const { return resumes_; }
  [[nodiscard]] ClustererState load_checkpoint() { return store_.load(); }
  void save_checkpoint(const ClustererState& checkpoint);
  /// The result must be that of the checkpoint that was last saved.
  void save_result(const StreamResult& result) const;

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
  std::optional<CheckpointOutline> saved_;
};

}  // namespace shoal::io
