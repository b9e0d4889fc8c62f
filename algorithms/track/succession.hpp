#pragma once

#include <shoal/cluster_memory.hpp>

#include "overlap.hpp"

namespace shoal::detail {

/// The rows of one period, scaled, with the clusters that they form by themselves.
struct PeriodClusters {
  Grouped rows;  ///< their weights add up to 1
  /// Whether every cluster is apart from the others beyond doubt.
  bool are_certain = false;
};

/// Says what became of the tracks in one period.
struct Succession {
  /// For each row, the index of its track, or -1 if it has none.
  std::vector<int> owner;
  /// These name tracks by their indices, and have no times.
  std::vector<ClusterEvent> events;
};

/// Carries the tracks, whose clouds are scaled, over to the rows of a period. It appends those that
/// begin, without ids or clouds, and updates the evidence of the others.
///
/// The clusters of a sample vary by chance, so they only propose events. One takes place if the
/// rows there have changed since the last event, and a test of its own bears it out.
[[nodiscard]] Succession follow_tracks(const ExecutionSpace& exec, const PeriodClusters& period,
                                       std::vector<Track>& tracks);

}  // namespace shoal::detail
