#pragma once

// Where to cut the tree, and which other cut is worth a look.

#include <shoal/macro_clusters.hpp>

#include "split_order.hpp"

namespace shoal::detail {

/// The number of clusters at a resolution. At 1 it is the automatic count.
int count_at_resolution(SplitOrder& order, double resolution);

/// The splits up to `clusters` and a little beyond, and how clear the automatic count is. The
/// tree's `clusters` is left for the caller.
ClusterTree describe_tree(SplitOrder& order, int clusters);

}  // namespace shoal::detail
