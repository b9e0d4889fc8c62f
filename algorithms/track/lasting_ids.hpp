#pragma once

#include <shoal/cluster_memory.hpp>

#include "overlap.hpp"

namespace shoal::detail {

/// Gives each cluster that has the id -1 that of the earlier cluster with which it shares the most
/// weight, if there is one that no other has taken. The earlier clouds are not yet scaled.
void inherit_ids(const ExecutionSpace& exec, const Grouped& clusters,
                 const std::vector<const KnownCluster*>& earlier, const Scaling& scaling,
                 std::vector<int>& ids);

/// Sets a result's ids. Tracks have the first claim, then their earlier places, then the clusters
/// of the last result, and then older ones. A cluster that is like none of those gets a new id.
void name_clusters(const ExecutionSpace& exec, const ClusterMemory& memory, StreamResult& result);

}  // namespace shoal::detail
