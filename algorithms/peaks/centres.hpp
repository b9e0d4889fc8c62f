#pragma once

// The two ways in which the paper chooses centres from the decision graph. Each leaves the forest
// flat.

#include "forest.hpp"

namespace shoal::detail {

/// The `clusters` points with the greatest density x distance.
void choose_by_count(const ExecutionSpace& exec, const DecisionGraph& graph, int clusters,
                     const Forest& forest);

void choose_by_thresholds(const ExecutionSpace& exec, const DecisionGraph& graph,
                          double min_density, double min_distance, const Forest& forest);

}  // namespace shoal::detail
