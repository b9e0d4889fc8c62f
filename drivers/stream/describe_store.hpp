#pragma once

#include <shoal/io/snapshot_store.hpp>

namespace shoal::cli {

/// Loads the store, which checks all of it, and lists its checkpoint, inputs, snapshots and files.
[[nodiscard]] std::string describe_store(io::SnapshotStore& store);

}  // namespace shoal::cli
