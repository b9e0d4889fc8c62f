#pragma once

#include "dendrogram.hpp"
#include "sample.hpp"

namespace shoal::detail {

/// For each node, whether its children are better clusters than it is. The last node is the root.
///
/// A node is a cluster for every threshold between its own evidence and its parent's. As in
/// HDBSCAN, the clusters that are kept are those whose rows last longest, here over the logarithm
/// of that threshold. So a middling valley counts among others like it, and not beside far deeper
/// ones, where it is likelier to be a dent in one shape.
std::vector<bool> lasting_splits(const Dendrogram& tree, const Sample& sample);

}  // namespace shoal::detail
