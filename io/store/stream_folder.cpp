#include "stream_folder.hpp"

#include <unistd.h>

#include <shoal/io/messages.hpp>
#include <shoal/io/output_guards.hpp>

namespace shoal::io {
namespace {

const std::string& named_folder(const std::string& path) {
  if (path.empty() || path == "-") throw InvalidArgument("the output must name a folder");
  return path;
}

bool finds_checkpoint(const SnapshotStore& store, Existing existing) {
  if (store.has_checkpoint() && existing == Existing::refuse) {
    throw InvalidArgument(store.folder() +
                          " holds a stream already; --resume carries on, and --force replaces it");
  }
  return existing == Existing::resume && store.has_checkpoint();
}

}  // namespace

CheckpointOutline::CheckpointOutline(const ClustererState& checkpoint)
    : columns_(checkpoint.schema.columns),
      scaling_(checkpoint.scaling),
      rows_(checkpoint.stream.model.counts.rows + std::ssize(checkpoint.stream.waiting.labels)) {}

void CheckpointOutline::require_result(const StreamResult& result) const {
  const bool is_window = result.run.horizon || result.run.at;
  const std::int64_t rows = result.micro.counts.rows;
  if (result.columns == columns_ && result.scaling == scaling_ &&
      (is_window ? rows <= rows_ : rows == rows_))
    return;
  throw InvalidArgument("the result is not that of the checkpoint beside it, which holds " +
                        counted(rows_, "row") +
                        "; save the clusters and the state of one clusterer at one moment");
}

StreamFolder::StreamFolder(const std::string& path, Existing existing,
                           const std::vector<std::string>& inputs)
    : lock_(named_folder(path)),
      store_(path),
      resumes_(finds_checkpoint(store_, existing)),
      result_(path,
              existing == Existing::replace || resumes_ ? Existing::replace : Existing::refuse) {
  for (const auto& files : {result_files(path), store_.files()}) {
    for (const std::string& file : files) require_not_input(file, inputs);
  }
  if (existing == Existing::replace &&
      (store_.has_checkpoint() || holds_model(path, Method::stream))) {
    outdated_ = result_files(path);
  }
}

void StreamFolder::save_checkpoint(const ClustererState& checkpoint) {
  store_.save(checkpoint);
  saved_.emplace(checkpoint);
}

void StreamFolder::save_result(const StreamResult& result) const {
  saved_.value().require_result(result);
  result_.write(result);
}

void StreamFolder::remove_outdated() {
  // The model is what marks the other files as Shoal's, so it goes last.
  for (; !outdated_.empty(); outdated_.pop_back()) {
    if (::unlink(outdated_.back().c_str()) != 0 && errno != ENOENT) {
      fail_with_errno("cannot replace " + printable(outdated_.back()));
    }
  }
}

}  // namespace shoal::io
