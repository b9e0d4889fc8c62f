#pragma once

#include <shoal/io/snapshot_store.hpp>

#include "folder_lock.hpp"
#include "results/result_folder.hpp"
#include "track_files.hpp"

namespace shoal::io {

/// Enough of a checkpoint to tell whether a result belongs beside it.
class CheckpointOutline {
 public:
  explicit CheckpointOutline(const ClustererState& checkpoint);

  /// Throws InvalidArgument unless the result is of that checkpoint's rows, or of a window of them.
  void require_result(const StreamResult& result) const;

 private:
  std::vector<Column> columns_;
  std::optional<Scaling> fixed_scaling_;  ///< unless it follows the stream
  std::int64_t rows_;
  std::int64_t pending_rows_;
};

/// Loads a store's checkpoint. A result is written after its checkpoint, so the ids of its clusters
/// are added here.
[[nodiscard]] ClustererState load_with_ids(SnapshotStore& store);

/// The right to write a stream's store and its result, which only one process has at a time. A
/// stream that replaces another has a checkpoint of its own beside the other's, until its result
/// takes the place of both the other's result and its checkpoint.
class StreamFolder {
 public:
  /// Throws now if the folder holds something that `existing` does not allow it to replace, or if
  /// one of the inputs would be overwritten. `attempt` is a hash of the run's options for reading.
  StreamFolder(const std::string& path, Existing existing,
               const std::vector<std::string>& inputs = {}, std::uint64_t attempt = 0);
  StreamFolder(const StreamFolder&) = delete;
  StreamFolder& operator=(const StreamFolder&) = delete;
  /// Removes the checkpoint of a replacement that has failed, unless it is to be kept.
  ~StreamFolder();

  [[nodiscard]] std::uint64_t attempt() const { return attempt_; }
  /// Tells whether there is a checkpoint to carry on from.
  [[nodiscard]] bool resumes() const { return resumes_; }
  /// Tells whether this stream is to replace another, which is still there.
  [[nodiscard]] bool replaces() const { return store_.head() == SnapshotStore::Head::next; }
  [[nodiscard]] ClustererState load_checkpoint() { return load_with_ids(store_); }
  /// Turns from the unfinished replacement to the stream that it was to replace. The first
  /// checkpoint then removes the replacement.
  void resume_earlier_stream();

  [[nodiscard]] TrackFiles open_track_files(const Schema& schema, const TrackHistory& history);

  /// `keeps` says that the checkpoint is worth having even if a replacement fails after it.
  void save_checkpoint(const ClustererState& checkpoint, bool keeps);
  /// The result must be that of the checkpoint that was last saved.
  void save_result(const StreamResult& result);

 private:
  void begin_replacing();

  FolderLock lock_;
  std::uint64_t attempt_;
  Existing existing_;
  SnapshotStore store_;
  bool resumes_;
  bool keeps_;
  bool has_set_aside_ = false;
  ResultFolder result_;
  std::optional<CheckpointOutline> saved_;
};

}  // namespace shoal::io
