#pragma once

// The arrays that all stages of density peaks share. In this folder, a point is one of the inputs,
// usually a micro-cluster, and its rows are the rows of data that it stands for.

#include "cluster_means.hpp"
#include "forest.hpp"
#include "neighbourhoods.hpp"
#include "weighted_points.hpp"

namespace shoal::detail {

/// The values that the paper plots to choose the centres. Of two points with equal density, the one
/// with the lower index counts as denser.
struct DecisionGraph {
  double cutoff;
  double* density;   ///< rho_i = sum over j of n_j exp(-(d_ij / d_c)^2), itself included
  double* distance;  ///< psi: to the nearest denser point; for the densest, its greatest distance
  int* denser;       ///< that point, or -1

  [[nodiscard]] KOKKOS_FUNCTION bool is_denser(int i, int j) const {
    return density[i] > density[j] || (density[i] == density[j] && i < j);
  }
};

/// Refers to everything that the stages of density peaks work on. The Workspace owns the memory.
struct PeaksData {
  WeightedPoints points;
  DecisionGraph graph;
  Neighbourhoods near;
  ClusterMeans means;
  Forest forest;
  Counters* counters;

  /// Any stage may use these as scratch. `keys` has room for the pairs of the cutoff; the other two
  /// have an entry for each point, padded as a Panel's columns are.
  std::int64_t* keys;
  std::int64_t* point_keys;
  double* point_values;
};

}  // namespace shoal::detail
