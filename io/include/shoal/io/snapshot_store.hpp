#pragma once

#include <map>
#include <shoal/stream_setup.hpp>

namespace shoal::io {

/// Saves and loads the checkpoint in a result folder. That consists of snapshots/checkpoint.h5, and
/// the files of snapshots that it names. A file never changes once it has its name, and one rename
/// moves the store from one checkpoint to the next. Any number of processes may load while one
/// saves.
class SnapshotStore {
 public:
  /// A stream that is to replace the current one has snapshots/next.h5 for its checkpoint.
  enum class Head : std::uint8_t { current, next };

  explicit SnapshotStore(std::string folder, Head head = Head::current)
      : folder_(std::move(folder)), head_(head) {}
  /// Opens the stream that a reader is likely to mean: the one that is being written, if any.
  [[nodiscard]] static SnapshotStore to_read(const std::string& folder);

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] Head head() const { return head_; }
  [[nodiscard]] std::string checkpoint_path() const;
  [[nodiscard]] bool has_checkpoint() const;

  /// Reads the checkpoint. Throws an Error that names the file if one is absent, is damaged or has
  /// a newer format.
  [[nodiscard]] ClustererState load();

  /// Replaces the checkpoint, and removes the files that only earlier ones used. A snapshot that
  /// this object has loaded or saved is not written again until most of its file is out of use. If
  /// this throws, the earlier checkpoint is intact. The caller must hold a FolderLock.
  void save(const ClustererState& checkpoint);

  /// Call it once next.h5 has taken the place of checkpoint.h5. It removes the other stream's
  /// files.
  void become_current();
  /// Removes the checkpoint, and the files that this object knows it to name.
  void discard() const noexcept;

  /// Returns the path of the checkpoint, then those of the files that it named when it was last
  /// loaded or saved.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  /// A snapshot is identified by its first_row and end.rows.
  using Key = std::pair<std::int64_t, std::int64_t>;
  /// Maps the number of each file of snapshots to the keys and sizes of the snapshots in it.
  using Contents = std::map<std::int64_t, std::map<Key, std::size_t>>;

  [[nodiscard]] std::string pyramid_path(std::int64_t number) const;
  void remove_unused() const;

  std::string folder_;
  Head head_;
  Contents contents_;
  /// The snapshots in `contents_` are in these units.
  std::vector<double> offset_, scale_;
};

/// Tells whether the folder holds an unfinished stream that was to replace the current one.
[[nodiscard]] bool holds_replacement(const std::string& folder);

}  // namespace shoal::io
