#pragma once

// Chooses the automatic clusters from the tree of valleys.

#include "dendrogram.hpp"
#include "sample.hpp"

namespace shoal::detail {

/// Returns for each node whether its children are better clusters than it is. The last node is the
/// root.
///
/// A node is a cluster for every threshold between its own evidence and its parent's. As in
/// HDBSCAN, the clusters that are kept are those whose rows last longest, here over the logarithm
/// of that threshold. So a moderate valley counts among others like it, but not beside far deeper
/// ones, where it is more likely to be a dent in one shape.
std::vector<bool> lasting_splits(const Dendrogram& tree, const SampleStatistics& sample);

}  // namespace shoal::detail
