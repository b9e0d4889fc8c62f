#pragma once

// The top of the default rule, which separates clusters at the valleys of density between them.
// rule.hpp defines its terms and constants.

#include <shoal/macro_clusters.hpp>

#include "dendrogram.hpp"
#include "sample.hpp"

namespace shoal::detail {

/// The points of each cluster, and the tree from which the clusters were cut.
struct Partition {
  std::vector<Group> groups;
  ClusterTree tree;
};

/// Divides the points along the valleys of their density. They must be distinct, and at least as
/// many as `options.clusters`.
Partition part_by_valleys(const ExecutionSpace& exec, const PeaksData& data,
                          const SampleStatistics& sample, const PeaksOptions& options);

}  // namespace shoal::detail
