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

void StreamFolder::remove_outdated() {
  // The model is what marks the other files as Shoal's, so it goes last.
  for (; !outdated_.empty(); outdated_.pop_back()) {
    if (::unlink(outdated_.back().c_str()) != 0 && errno != ENOENT) {
      fail_with_errno("cannot replace " + printable(outdated_.back()));
    }
  }
}

}  // namespace shoal::io
