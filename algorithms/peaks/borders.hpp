#pragma once

// Two ways to move the points near the borders between groups. Neither empties a group, or changes
// the order of the groups.

#include "graph.hpp"
#include "k_means.hpp"

namespace shoal::detail {

/// Moves each point to the group that most of its links' strength leads to, in two passes. This
/// removes the wiggles by which a border follows chance gaps.
std::vector<Group> smooth_borders(const std::vector<Group>& groups, const Graph& graph);

/// Moves each border to where k-means would put it, unless the links that it cuts would then have
/// over `most_cut_growth` times their present strength. So round clusters that touch get straight
/// borders, and other shapes keep their own.
std::vector<Group> straighten_borders(const ExecutionSpace& exec, std::vector<Group> groups,
                                      const WeightedPoints& points, const Graph& graph,
                                      KMeans& k_means, double most_cut_growth);

}  // namespace shoal::detail
