#pragma once

#include <shoal/stream_history.hpp>

#include "model_rows.hpp"

namespace shoal::detail {

/// Rows that belong to a snapshot's cluster.
struct SnapshotPart {
  ClusterRow row;
  bool expired;
};

/// Sets the snapshot's clusters to the parts, joined where they have one id. Beyond
/// `max_expired`, the lightest expired clusters are left out and counted as missing.
void sum_parts(const std::vector<SnapshotPart>& parts, int dims, int classes,
               std::size_t max_expired, Snapshot& snapshot);

/// The snapshot that covers two adjacent ones.
Snapshot join(const Snapshot& earlier, const Snapshot& later, std::size_t max_expired);

}  // namespace shoal::detail
