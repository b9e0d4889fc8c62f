#pragma once

// The three ways to choose centres. Each leaves the forest flat.

#include "borders.hpp"

namespace shoal::detail {

/// The `clusters` points with the greatest density x distance.
void choose_by_count(const ExecutionSpace& exec, const DecisionGraph& graph, int clusters,
                     const Forest& forest);

void choose_by_thresholds(const ExecutionSpace& exec, const DecisionGraph& graph,
                          double min_density, double min_distance, const Forest& forest);

/// The local peaks of density that a deep valley parts from every denser one.
void choose_by_valleys(const ExecutionSpace& exec, const WeightedPoints& points,
                       const DecisionGraph& graph, const Borders& borders, const Forest& forest);

}  // namespace shoal::detail
