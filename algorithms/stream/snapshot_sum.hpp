#pragma once

// Adds up snapshots on the host, following each cluster through the merges between them.

#include <shoal/stream_history.hpp>

#include "model_rows.hpp"

namespace shoal::detail {

/// Rows that belong to a snapshot's cluster.
struct SnapshotPart {
  ClusterRow row;
  bool expired;
};

/// Sets the snapshot's clusters to the parts, and joins the parts that have the same id. If over
/// `max_expired` clusters are expired, the lightest are left out and counted as missing.
void sum_parts(const std::vector<SnapshotPart>& parts, int dims, int classes,
               std::size_t max_expired, Snapshot& snapshot);

/// Returns the snapshot that covers two adjacent ones.
Snapshot join(const Snapshot& earlier, const Snapshot& later, std::size_t max_expired);

}  // namespace shoal::detail
