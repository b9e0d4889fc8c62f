#pragma once

#include "cluster_means.hpp"
#include "forest.hpp"
#include "neighbourhoods.hpp"
#include "weighted_points.hpp"

namespace shoal::detail {

/// What the paper plots to choose the centres. Of two equal densities, the lower index is denser.
struct DecisionGraph {
  double cutoff;
  double* density;   ///< rho_i = sum over j of n_j exp(-(d_ij / d_c)^2), itself included
  double* distance;  ///< psi: to the nearest denser point; for the densest, its greatest distance
  int* denser;       ///< that point, or -1

  [[nodiscard]] KOKKOS_FUNCTION bool is_denser(int i, int j) const {
    return density[i] > density[j] || (density[i] == density[j] && i < j);
  }
};

/// What every step of density peaks works on. It does not own the data.
struct Landscape {
  WeightedPoints points;
  DecisionGraph graph;
  Neighbourhoods near;
  ClusterMeans means;
  Forest forest;
  Counters* counters;

  /// For each step's own use. `keys` has room for the pairs of the cutoff; the other two have an
  /// entry for each column.
  std::int64_t* keys;
  std::int64_t* point_keys;
  double* point_values;
};

}  // namespace shoal::detail
