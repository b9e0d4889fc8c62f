#include <algorithm>
#include <shoal/io/snapshot_store.hpp>

#include "results/parents.hpp"
#include "results/replacement.hpp"
#include "store/folder_lock.hpp"
#include "store/store_files.hpp"

namespace shoal::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view pyramid_prefix = "pyramid-";

std::pair<std::int64_t, std::int64_t> key_of(const Snapshot& snapshot) {
  return {snapshot.first_row, snapshot.end.rows};
}

auto sizes_of(const Snapshots& snapshots) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> sizes;
  for (const auto& snapshot : snapshots) sizes[key_of(*snapshot)] = snapshot->clusters.size() + 1;
  return sizes;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

/// Returns the N of a file named "pyramid-N.h5", or 0 for any other name.
std::int64_t number_of(const fs::path& file) {
  const std::string stem = file.stem();
  if (!stem.starts_with(pyramid_prefix) || file.extension() != ".h5" || stem.size() > 24) return 0;
  return static_cast<std::int64_t>(parse_count(stem.substr(pyramid_prefix.size())).value_or(0));
}

}  // namespace

std::string SnapshotStore::checkpoint_path() const {
  return fs::path(folder_) / "snapshots" / (head_ == Head::current ? "checkpoint.h5" : "next.h5");
}

SnapshotStore SnapshotStore::to_read(const std::string& folder) {
  await_replacement(folder);
  const bool is_replacing = holds_replacement(folder) && FolderLock::is_held(folder);
  return SnapshotStore(folder, is_replacing ? Head::next : Head::current);
}

bool holds_replacement(const std::string& folder) {
  return SnapshotStore(folder, SnapshotStore::Head::next).has_checkpoint();
}

std::string SnapshotStore::pyramid_path(std::int64_t number) const {
  return fs::path(checkpoint_path())
      .replace_filename(std::string(pyramid_prefix) + std::to_string(number) + ".h5");
}

bool SnapshotStore::has_checkpoint() const {
  std::error_code absent;
  return fs::exists(checkpoint_path(), absent);
}

std::vector<std::string> SnapshotStore::files() const {
  std::vector<std::string> paths = {checkpoint_path()};
  for (const auto& [number, sizes] : contents_) paths.push_back(pyramid_path(number));
  return paths;
}

ClustererState SnapshotStore::load() {
  if (!has_checkpoint()) {
    throw IoError(printable(folder_) + " holds no checkpoint of `shoal stream`: there is no " +
                  printable(checkpoint_path()));
  }
  // A writer may replace the checkpoint meanwhile, which forces another try. Files that have been
  // read are kept between tries, so that the reader catches up even with a busy writer.
  std::map<std::int64_t, Snapshots> known;
  for (std::optional<std::int64_t> lacking;;) {
    std::vector<SnapshotPlace> places;
    ClustererState checkpoint = read_checkpoint(checkpoint_path(), places);
    const auto absent = std::ranges::find_if(places, [&](const SnapshotPlace& place) {
      try {
        if (!known.contains(place.file)) known[place.file] = read_pyramid(pyramid_path(place.file));
        return false;
      } catch (const IoError&) {
        // The writer removes a file only after the checkpoint has stopped naming it. So a file that
        // is missing on two tries in succession is really lost.
        if (std::exchange(lacking, place.file) == place.file) throw;
        return true;
      }
    });
    if (absent != places.end()) continue;

    contents_.clear();
    for (const SnapshotPlace& place : places) {
      const Snapshots& all = known[place.file];
      const auto found = std::ranges::find(all, Key(place.first_row, place.end_row),
                                           [](const auto& snapshot) { return key_of(*snapshot); });
      if (found == all.end()) {
        throw DataError(printable(pyramid_path(place.file)) + " belongs to another stream");
      }
      checkpoint.stream.history.snapshots.push_back(*found);
      if (!contents_.contains(place.file)) contents_[place.file] = sizes_of(all);
    }
    offset_ = checkpoint.scaling.offset;
    scale_ = checkpoint.scaling.scale;
    return checkpoint;
  }
}

void SnapshotStore::save(const ClustererState& checkpoint) {
  const Snapshots& snapshots = checkpoint.stream.history.snapshots;
  const auto live = sizes_of(snapshots);
  // A file is kept only while at least half of it is in use, so the store stays within twice the
  // size of the live snapshots.
  const Scaling& scaling = checkpoint.scaling;
  Contents contents = scaling.offset == offset_ && scaling.scale == scale_ ? contents_ : Contents();
  std::erase_if(contents, [&](const auto& file) {
    std::size_t used = 0;
    std::size_t unused = 0;
    for (const auto& [key, size] : file.second) (live.contains(key) ? used : unused) += size;
    return used < unused;
  });

  const Parents parents(checkpoint_path());
  parents.require_made(folder_);
  std::int64_t number = 1;
  for (const fs::path& file : entries_of(fs::path(checkpoint_path()).parent_path())) {
    number = std::max(number, number_of(file) + 1);
  }
  Snapshots fresh;
  std::vector<SnapshotPlace> places;
  for (const auto& snapshot : snapshots) {
    const Key key = key_of(*snapshot);
    const auto home =
        std::ranges::find_if(contents, [&](const auto& file) { return file.second.contains(key); });
    if (home == contents.end()) fresh.push_back(snapshot);
    places.push_back({home == contents.end() ? number : home->first, key.first, key.second});
  }

  OutputFile head(checkpoint_path());
  write_checkpoint(checkpoint, places, head, checkpoint_path());
  head.seal();
  if (!fresh.empty()) {
    OutputFile pyramid(pyramid_path(number));
    write_pyramid(fresh, pyramid, pyramid_path(number));
    pyramid.commit();
    contents[number] = sizes_of(fresh);
  }
  head.commit();
  const Contents before = std::exchange(contents_, std::move(contents));
  offset_ = scaling.offset;
  scale_ = scaling.scale;
  if (head_ == Head::current) return remove_unused();
  // All other files may be those of the current stream.
  for (const auto& [file, sizes] : before) {
    if (!contents_.contains(file)) ::unlink(pyramid_path(file).c_str());
  }
}

void SnapshotStore::become_current() {
  if (std::exchange(head_, Head::current) == Head::next) remove_unused();
}

void SnapshotStore::discard() const noexcept {
  for (const std::string& file : files()) ::unlink(file.c_str());
}

/// Removes the files that the checkpoint does not name, including those that a killed run left
/// behind. A file that cannot be removed does no harm.
void SnapshotStore::remove_unused() const {
  for (const fs::path& file : entries_of(fs::path(checkpoint_path()).parent_path())) {
    const std::int64_t number = number_of(file);
    const bool temporary =
        file.filename().string().starts_with(".shoal-") && file.extension() == ".part";
    if (temporary || (number > 0 && !contents_.contains(number) && is_pyramid(file))) {
      ::unlink(file.c_str());
    }
  }
}

}  // namespace shoal::io
