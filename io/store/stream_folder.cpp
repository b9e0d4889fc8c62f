#include "stream_folder.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <shoal/io/messages.hpp>
#include <shoal/io/output_guards.hpp>

#include "read/inputs.hpp"

namespace shoal::io {
namespace {

using Head = SnapshotStore::Head;

const std::string& named_folder(const std::string& path) {
  if (path.empty() || path == "-") throw InvalidArgument("the output must name a folder");
  return path;
}

/// Tells whether all that the folder holds is the checkpoint of a run that failed on these very
/// files, under other options. Its user is then following the advice of its message, and loses no
/// row by starting again.
bool holds_failed_attempt(const std::string& folder, const std::vector<std::string>& inputs,
                          std::uint64_t attempt) try {
  if (holds_model(folder, Method::stream) || holds_replacement(folder)) return false;
  const ClustererState state = SnapshotStore(folder).load();
  std::set<std::string> paths;
  for (const std::string& name : inputs) {
    const InputFile input = locate(name);
    if (input.repeatable) paths.insert(std::filesystem::proximate(input.path, folder));
  }
  return state.input.failed_attempt != 0 && state.input.failed_attempt != attempt &&
         !state.files.empty() && std::ranges::all_of(state.files, [&](const TakenFile& file) {
           return paths.contains(file.path);
         });
} catch (const Error&) {
  return false;
}

Existing checked(const std::string& folder, Existing existing,
                 const std::vector<std::string>& inputs, std::uint64_t attempt) {
  const bool holds_stream = SnapshotStore(folder).has_checkpoint() || holds_replacement(folder);
  if (!holds_stream) return existing == Existing::replace ? existing : Existing::refuse;
  if (existing != Existing::refuse) return existing;
  if (holds_failed_attempt(folder, inputs, attempt)) return Existing::replace;
  throw InvalidArgument(folder +
                        " holds a stream already; --resume carries on, and --force replaces it");
}

Head head_for(const std::string& folder, Existing existing) {
  const bool replaces = existing == Existing::replace && (SnapshotStore(folder).has_checkpoint() ||
                                                          holds_model(folder, Method::stream));
  return replaces || holds_replacement(folder) ? Head::next : Head::current;
}

}  // namespace

ClustererState load_with_ids(SnapshotStore& store) {
  ClustererState state = store.load();
  if (store.head() != Head::current || !holds_model(store.folder(), Method::stream)) return state;
  try {
    const StreamResult result = load_clusters(store.folder());
    const bool is_its_own =
        result.columns == state.schema.columns && result.micro.dims == state.scaling.dims();
    if (is_its_own && result.micro.counts.rows >= state.memory.known_at)
      state.memory.remember(result);
  } catch (const Error&) {
    // A damaged result must not keep a sound checkpoint from making a new one.
    return state;
  }
  return state;
}

CheckpointOutline::CheckpointOutline(const ClustererState& checkpoint)
    : columns_(checkpoint.schema.columns),
      rows_(checkpoint.stream.model.counts.rows + std::ssize(checkpoint.stream.waiting.labels)),
      pending_rows_(checkpoint.pending.size(checkpoint.schema.row_width())) {
  if (!checkpoint.scaling_follows_rows()) fixed_scaling_ = checkpoint.scaling;
}

void CheckpointOutline::require_result(const StreamResult& result) const {
  const bool is_window = result.run.horizon || result.run.at;
  const std::int64_t rows = result.micro.counts.rows;
  if (result.columns == columns_ && result.scaling == fixed_scaling_.value_or(result.scaling) &&
      rows <= rows_ + pending_rows_ && (is_window || rows >= rows_))
    return;
  throw InvalidArgument("the result is not that of the checkpoint beside it, which holds " +
                        counted(rows_ + pending_rows_, "row") +
                        "; save the clusters and the state of one clusterer at one moment");
}

StreamFolder::StreamFolder(const std::string& path, Existing existing,
                           const std::vector<std::string>& inputs, std::uint64_t attempt)
    : lock_(named_folder(path)),
      attempt_(attempt),
      existing_(checked(path, existing, inputs, attempt)),
      store_(path, head_for(path, existing_)),
      resumes_(existing_ == Existing::resume),
      keeps_(resumes_),
      result_(path, resumes_ ? Existing::replace : existing_) {
  for (const auto& files : {result_files(path), SnapshotStore(path).files()}) {
    for (const std::string& file : files) require_not_input(file, inputs);
  }
}

StreamFolder::~StreamFolder() {
  if (!replaces() || keeps_ || result_.is_staged()) return;
  if (saved_) store_.discard();
  if (has_set_aside_) TrackFiles::restore(store_.folder(), true);
}

void StreamFolder::resume_earlier_stream() {
  store_ = SnapshotStore(store_.folder());
  TrackFiles::restore(store_.folder(), true);
}

void StreamFolder::begin_replacing() {
  if (replaces() && !resumes_ && !std::exchange(has_set_aside_, true))
    TrackFiles::set_aside(store_.folder());
}

TrackFiles StreamFolder::open_track_files(const Schema& schema, const TrackHistory& history) {
  begin_replacing();
  // A run that was to replace this stream may have been killed before its first checkpoint.
  if (!replaces()) TrackFiles::restore(store_.folder(), false);
  return {store_.folder(), schema, history};
}

void StreamFolder::save_checkpoint(const ClustererState& checkpoint, bool keeps) {
  if (!replaces()) SnapshotStore(store_.folder(), Head::next).discard();
  begin_replacing();
  store_.save(checkpoint);
  saved_.emplace(checkpoint);
  keeps_ = keeps_ || keeps;
}

void StreamFolder::save_result(const StreamResult& result) {
  saved_.value().require_result(result);
  result_.write(result);
  store_.become_current();
}

}  // namespace shoal::io
