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
  explicit SnapshotStore(std::string folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] bool has_checkpoint() const;

  /// Reads the checkpoint. Throws an Error that names the file if one is absent, is damaged or has
  /// a newer format.
  [[nodiscard]] ClustererState load();

  /// Replaces the checkpoint, and removes the files that only earlier ones used. A snapshot that
  /// this object has loaded or saved is not written again until most of its file is out of use. If
  /// this throws, the earlier checkpoint is intact. The caller must hold a FolderLock.
  void save(const ClustererState& checkpoint);

  /// Returns the path of checkpoint.h5, then those of the files that it named when it was last
  /// loaded or saved.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  /// A snapshot is identified by its first_row and end.rows.
  using Key = std::pair<std::int64_t, std::int64_t>;
  /// Maps the number of each file of snapshots to the keys and sizes of the snapshots in it.
  using Contents = std::map<std::int64_t, std::map<Key, std::size_t>>;

  [[nodiscard]] std::string checkpoint_path() const;
  [[nodiscard]] std::string pyramid_path(std::int64_t number) const;
  void remove_unused() const;

  std::string folder_;
  Contents contents_;
};

}  // namespace shoal::io
