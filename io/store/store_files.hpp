#pragma once

// The two kinds of file in a store, laid out as docs/files.md says. A writer leaves the commit to
// its caller, and takes `name` for messages.

#include <shoal/io/checkpoint.hpp>
#include <shoal/io/output_file.hpp>

namespace shoal::io {

using Snapshots = std::vector<std::shared_ptr<const Snapshot>>;

/// Where a checkpoint's snapshot is.
struct SnapshotPlace {
  std::int64_t file = 0;
  std::int64_t first_row = 0;
  std::int64_t end_row = 0;
};

void write_pyramid(const Snapshots& snapshots, const OutputFile& out, const std::string& name);
[[nodiscard]] Snapshots read_pyramid(const std::string& path);
/// Whether write_pyramid() wrote the file.
[[nodiscard]] bool is_pyramid(const std::string& path);

/// The file holds `places` for the snapshots.
void write_checkpoint(const Checkpoint& checkpoint, const std::vector<SnapshotPlace>& places,
                      const OutputFile& out, const std::string& name);
[[nodiscard]] Checkpoint read_checkpoint(const std::string& path,
                                         std::vector<SnapshotPlace>& places);

}  // namespace shoal::io
