#include "replacement.hpp"

#include <unistd.h>

#include <filesystem>
#include <shoal/io/messages.hpp>
#include <shoal/io/snapshot_store.hpp>
#include <thread>

#include "descriptor.hpp"
#include "store/folder_lock.hpp"
#include "store/track_files.hpp"

namespace shoal::io {
namespace {

namespace fs = std::filesystem;

bool is_there(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

/// Through a symbolic link, it is the target that gets replaced.
fs::path target_of(const std::string& path) {
  std::error_code absent;
  const fs::path target = fs::is_symlink(path, absent) ? fs::read_symlink(path, absent) : "";
  return target.empty() ? fs::path(path) : fs::path(path).parent_path() / target;
}

void move_if_there(const std::string& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0 && errno != ENOENT) {
    fail_with_errno("cannot replace " + printable(to.native()));
  }
}

}  // namespace

std::vector<std::string> result_files(const std::string& folder, Method method) {
  const fs::path top = folder;
  const bool stream = method == Method::stream;
  std::vector<std::string> files = {stream ? top / "snapshots" / "final.h5" : top / "model.h5",
                                    top / (stream ? "micro_clusters.csv" : "labels.csv"),
                                    top / (stream ? "clusters.csv" : "regions.csv"),
                                    top / "report.html"};
  if (!stream) files.push_back(top / "regions.geojson");
  files.push_back(top / "summary.json");
  return files;
}

std::string staged_path(const std::string& path) {
  fs::path target = target_of(path);
  return target.replace_filename(".shoal-next-" + target.filename().string());
}

void finish_replacement(const std::string& folder) {
  std::vector<std::string> files = result_files(folder, Method::clever);
  const std::string summary = files.back();
  files.pop_back();
  const std::string outlines = files.back();
  const std::vector<std::string> of_stream = result_files(folder, Method::stream);
  files.insert(files.end(), of_stream.begin(), of_stream.end() - 1);
  if (!is_there(staged_path(summary))) {
    for (const std::string& file : files) ::unlink(staged_path(file).c_str());
    return;
  }

  // A folder with a summary always holds the whole result that it describes.
  if (::unlink(target_of(summary).c_str()) != 0 && errno != ENOENT) {
    fail_with_errno("cannot replace " + printable(summary));
  }
  const std::string checkpoint = SnapshotStore(folder).checkpoint_path();
  move_if_there(SnapshotStore(folder, SnapshotStore::Head::next).checkpoint_path(), checkpoint);
  TrackFiles::drop_earlier(folder);
  for (const std::string& file : files) move_if_there(staged_path(file), target_of(file));
  // An empty file stands for one that the new result lacks.
  std::error_code absent;
  if (fs::file_size(outlines, absent) == 0) ::unlink(outlines.c_str());
  sync_folder_of(checkpoint, "cannot replace " + printable(checkpoint));
  move_if_there(staged_path(summary), target_of(summary));
}

void await_replacement(const std::string& folder) {
  while (is_there(staged_path(result_files(folder).back()))) {
    if (FolderLock::is_held(folder)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } else {
      const FolderLock lock(folder);
    }
  }
}

}  // namespace shoal::io
