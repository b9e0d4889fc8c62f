#pragma once

#include "cluster_means.hpp"
#include "neighbourhoods.hpp"

namespace shoal::detail {

/// What every step after the decision graph works on.
struct Landscape {
  WeightedPoints points;
  DecisionGraph graph;
  Neighbourhoods near;
  ClusterMeans means;
  Forest forest;
};

/// Parts the points along the valleys of their local density that are too deep to be chance.
/// `resolution` divides that depth. Leaves the forest flat.
void part_by_valleys(const ExecutionSpace& exec, const Landscape& land, double resolution);

/// The same, at the resolution that gives this many clusters. Returns false if none does.
bool part_into(const ExecutionSpace& exec, const Landscape& land, int clusters);

}  // namespace shoal::detail
