#include <filesystem>
#include <sstream>

#include "console/describe.hpp"

namespace shoal::cli {

std::string describe_store(io::SnapshotStore& store) {
  const ClustererState saved = store.load();
  const TimeColumn& time = saved.schema.time;
  const StreamState& state = saved.stream;
  std::ostringstream out;
  out << "checkpoint after " << counted(saved.rows(), "row") << ", of which "
      << grouped(saved.input.skipped_rows) << " skipped\n";
  if (!time.name.empty() && saved.input.guard.accepted > 0) {
    out << "  times " << time.span_text(saved.input.guard.first, saved.input.guard.newest) << '\n';
  }
  if (saved.memory.track_every) out << "  tracked every " << *saved.memory.track_every << '\n';
  std::int64_t piped = saved.rows();
  for (const TakenFile& file : saved.files) {
    const std::int64_t rows = file.rows + file.pending_rows;
    if (file.path == "-" || rows == 0) continue;
    out << "  " << counted(rows, "row") << " of "
        << printable(file.path + (file.object.empty() ? "" : ':' + file.object)) << '\n';
    piped -= rows;
  }
  if (piped > 0) out << "  " << counted(piped, "row") << " from pipes\n";
  if (const auto waiting = std::ssize(state.waiting.labels) + saved.rows() - saved.input.rows;
      waiting > 0) {
    out << "  " << counted(waiting, "row") << " of a part-filled buffer, in no snapshot yet\n";
  }

  out << counted(std::ssize(state.history.snapshots), "snapshot") << '\n';
  double from = state.model.clock.origin();
  for (const auto& snapshot : state.history.snapshots) {
    out << "  " << time.span_text(from, snapshot->end.tick) << ": "
        << counted(snapshot->clusters.counts.rows + snapshot->missing_points, "point") << " in "
        << counted(std::ssize(snapshot->clusters.id), "micro-cluster") << '\n';
    from = snapshot->end.tick;
  }

  out << "files\n";
  for (const std::string& path : store.files()) {
    // A run that is writing may have removed it by now.
    std::error_code gone;
    const auto bytes = static_cast<std::int64_t>(std::filesystem::file_size(path, gone));
    out << "  " << printable(path) << (gone ? "" : ": " + counted(bytes, "byte")) << '\n';
  }
  return out.str();
}

}  // namespace shoal::cli
