#pragma once

// Chooses the number of clusters from the order of splits, and finds a second count to suggest.

#include <shoal/macro_clusters.hpp>

#include "split_order.hpp"

namespace shoal::detail {

/// Returns the number of clusters at a resolution. At 1 it is the automatic count.
int count_at_resolution(SplitOrder& order, double resolution);

/// Reports the splits up to `clusters` and a little beyond, and how clear the automatic count is.
/// The caller must fill in the tree's `clusters`.
ClusterTree describe_tree(SplitOrder& order, int clusters);

}  // namespace shoal::detail
