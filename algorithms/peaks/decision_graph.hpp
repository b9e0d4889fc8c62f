#pragma once

#include "weighted_points.hpp"

namespace shoal::detail {

/// d_c: a quantile of the distances above zero, unweighted; 1 if there are none. It is exact for
/// up to 1,024 points, and beyond that comes from a fixed sample of 131,072 pairs.
double find_cutoff(const ExecutionSpace& exec, const WeightedPoints& points, double quantile);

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

void fill_decision_graph(const ExecutionSpace& exec, const WeightedPoints& points,
                         const DecisionGraph& graph);

}  // namespace shoal::detail
