#pragma once

#include <shoal/macro_clusters.hpp>

#include "dendrogram.hpp"
#include "sample.hpp"

namespace shoal::detail {

/// A cut of the tree: the points of each of its parts.
struct Partition {
  std::vector<Group> groups;
  ClusterTree tree;
};

/// Parts the points along the valleys of their density. They must be distinct, and at least as
/// many as `options.clusters`.
Partition part_by_valleys(const ExecutionSpace& exec, const Landscape& land, const Sample& sample,
                          const PeaksOptions& options);

}  // namespace shoal::detail
