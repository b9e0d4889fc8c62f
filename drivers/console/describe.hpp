#pragma once

// Each of these returns a few whole lines for a person to read.

#include <shoal/io/snapshot_store.hpp>
#include <shoal/region_result.hpp>
#include <shoal/stream_result.hpp>

namespace shoal::cli {

/// These give the counts, the largest clusters or the best regions, and the quality.
[[nodiscard]] std::string describe_result(const StreamResult& result);
[[nodiscard]] std::string describe_result(const RegionResult& result);

/// These say how a result was made: its columns, its scaling and its options.
[[nodiscard]] std::string describe_setup(const StreamResult& result);
[[nodiscard]] std::string describe_setup(const RegionResult& result);

/// Loads the store, which checks all of it, and lists its checkpoint, inputs, snapshots and files.
[[nodiscard]] std::string describe_store(io::SnapshotStore& store);

}  // namespace shoal::cli
