#include <shoal/each_rank.hpp>
#include <shoal/io/output_guards.hpp>
#include <shoal/io/results.hpp>

#include "label_relay.hpp"
#include "store/stream_folder.hpp"

namespace shoal::io {
namespace {

Existing without_resume(Existing existing) {
  if (existing == Existing::resume) throw InvalidArgument("a result cannot be saved by resuming");
  return existing;
}

void save_stream(const StreamResult& result, const ClustererState& state, const TrackLog* log,
                 const std::string& folder, Existing existing) {
  result.validate();
  CheckpointOutline(state).require_result(result);
  StreamFolder output(folder, without_resume(existing));
  if (log != nullptr) {
    TrackFiles files = output.open_track_files(state.schema, {});
    files.add(*log);
    files.flush();
  }
  output.save_checkpoint(state, false);
  output.save_result(result);
}

}  // namespace

struct ResultWriter::Reservation {
  Reservation(const std::string& path, Existing existing, Method method)
      : folder(path, existing, method), lock(path) {}

  ResultFolder folder;
  FolderLock lock;
};

ResultWriter::ResultWriter(const std::string& folder, Existing existing, Method method,
                           const std::vector<std::string>& inputs, HostCommunicator ranks)
    : ranks_(std::move(ranks)) {
  on_first_rank(ranks_, [&] {
    // A result without a checkpoint of its own would seem to belong to the one that is there.
    if (method == Method::stream &&
        (SnapshotStore::to_read(folder).has_checkpoint() || holds_replacement(folder))) {
      throw InvalidArgument(printable(folder) +
                            " holds a stream; choose another folder for this result");
    }
    reservation_ = std::make_unique<Reservation>(folder, without_resume(existing), method);
    for (const std::string& file : result_files(folder, method)) require_not_input(file, inputs);
  });
}

ResultWriter::~ResultWriter() = default;

void ResultWriter::save(const StreamResult& result) const {
  on_first_rank(ranks_, [&] { reservation_->folder.write(result); });
}

void ResultWriter::save(const RegionResult& result) const {
  result.require_labels();
  const auto write = [&] {
    LabelRelay(result).serve(
        [&](const LabelSource& labels) { reservation_->folder.write(result, labels); });
  };
  result.rows.shards.alone() ? on_first_rank(ranks_, write) : write();
}

void ResultWriter::save(const RegionFiles& files) const {
  on_first_rank(ranks_, [&] { reservation_->folder.write(files); });
}

void save(const RegionFiles& files, const std::string& folder, Existing existing) {
  ResultWriter(folder, existing, Method::clever).save(files);
}

void save(const StreamResult& result, const std::string& folder, Existing existing,
          const HostCommunicator& ranks) {
  ResultWriter(folder, existing, Method::stream, {}, ranks).save(result);
}

void save(const StreamResult& result, const ClustererState& state, const std::string& folder,
          Existing existing, const HostCommunicator& ranks) {
  on_first_rank(ranks, [&] { save_stream(result, state, nullptr, folder, existing); });
}

void save(const StreamResult& result, const ClustererState& state, const TrackLog& log,
          const std::string& folder, Existing existing) {
  save_stream(result, state, state.memory.track_every ? &log : nullptr, folder, existing);
}

void save(const RegionResult& result, const std::string& folder, Existing existing,
          const HostCommunicator& ranks) {
  const HostCommunicator& all = result.rows.shards.alone() ? ranks : result.rows.shards;
  ResultWriter(folder, existing, Method::clever, {}, all).save(result);
}

bool holds_running_stream(const std::string& folder) {
  return SnapshotStore::to_read(folder).has_checkpoint() &&
         (FolderLock::is_held(folder) || !holds_model(folder, Method::stream));
}

ClustererState load_state(const std::string& folder, const Diagnostics& diagnostics) {
  SnapshotStore store = SnapshotStore::to_read(folder);
  if (store.head() == SnapshotStore::Head::current && holds_replacement(folder)) {
    diagnostics.warn("this is the earlier stream in " + printable(folder) +
                     ", since the one that --force began is unfinished; `shoal stream --resume` "
                     "finishes that");
  }
  return load_with_ids(store);
}

}  // namespace shoal::io
