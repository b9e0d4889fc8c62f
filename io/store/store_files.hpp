#pragma once

// These functions write and read the two kinds of file in a SnapshotStore: the checkpoint, and the
// pyramid files that hold its snapshots. docs/files.md gives their layout. A writer leaves the
// commit to its caller, and uses `name` in messages.

#include <shoal/io/output_file.hpp>
#include <shoal/stream_setup.hpp>

namespace shoal::io {

using Snapshots = std::vector<std::shared_ptr<const Snapshot>>;

/// Says which pyramid file holds one of a checkpoint's snapshots, and which rows that snapshot
/// covers.
struct SnapshotPlace {
  std::int64_t file = 0;
  std::int64_t first_row = 0;
  std::int64_t end_row = 0;
};

void write_pyramid(const Snapshots& snapshots, const OutputFile& out, const std::string& name);
[[nodiscard]] Snapshots read_pyramid(const std::string& path);
/// Tells whether write_pyramid() wrote the file.
[[nodiscard]] bool is_pyramid(const std::string& path);

/// Writes a checkpoint without its snapshots. The file holds their `places` instead.
void write_checkpoint(const ClustererState& checkpoint, const std::vector<SnapshotPlace>& places,
                      const OutputFile& out, const std::string& name);
[[nodiscard]] ClustererState read_checkpoint(const std::string& path,
                                             std::vector<SnapshotPlace>& places);

}  // namespace shoal::io
