#pragma once

#include <shoal/cluster_memory.hpp>
#include <shoal/macro_clusters.hpp>
#include <shoal/schema.hpp>
#include <shoal/views.hpp>

namespace shoal::detail {

/// Finds the clusters of the memory's sample, carries the tracks over to them, and returns what has
/// happened in the period that ends at `time`. It leaves the sample as it is.
[[nodiscard]] Period end_period(const ExecutionSpace& exec, double time, Scaling scaling,
                                const std::vector<Column>& columns, const PeaksOptions& peaks,
                                ClusterMemory& memory);

}  // namespace shoal::detail
