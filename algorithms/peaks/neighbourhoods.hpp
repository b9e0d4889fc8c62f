#pragma once

#include "weighted_points.hpp"

namespace shoal::detail {

/// Each point's nearest neighbours, and the density of rows around it on their scale.
struct Neighbourhoods {
  static constexpr int most = 12;

  int size;  ///< neighbours of each point: `most`, or all the others
  /// By point, nearest first, with ties to the lowest index.
  int* index;
  double* squared_distance;

  /// The logarithm of the density, and the RMS spread of the rows that it was estimated from.
  double* level;
  double* scale;
  /// The same on a finer, fixed scale, which tells a stray point from the cluster beside it.
  double* fine_level;
  /// If the point lies on an island, the squared distance to the first point beyond; else infinite.
  double* shore;

  [[nodiscard]] KOKKOS_FUNCTION static std::int64_t at(int i, int rank) {
    return std::int64_t{i} * most + rank;
  }
};

/// Sets the levels, scales and shores from the lists of neighbours.
void estimate_levels(const ExecutionSpace& exec, const WeightedPoints& points,
                     const Neighbourhoods& near);

}  // namespace shoal::detail
