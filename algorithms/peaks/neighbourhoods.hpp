#pragma once

#include "rule.hpp"
#include "weighted_points.hpp"

namespace shoal::detail {

/// Each point's nearest neighbours, and the density of rows around it on their scale.
struct Neighbourhoods {
  static constexpr int most = 12;

  int size;  ///< neighbours of each point: `most`, or all the others
  /// These two list the neighbours by point, nearest first, with ties to the lowest index.
  int* index;
  double* squared_distance;

  /// The mean squared distance from the point to the rows around it.
  double* variance;
  /// The level is the logarithm of the local density. That density is rows per length in one
  /// dimension, and otherwise rows per area, since a volume would magnify noise by the dimension.
  double* level;
  /// An estimate of one over the dimension in which the rows around the point lie.
  double* inverse_dimension;
  /// The point's weight in k-means, which is less than its own if it is a stray far from the rest.
  double* influence;

  /// Returns how many neighbours a density is estimated from. Among a handful of points it is
  /// fewer, since the usual number would reach into other clusters.
  [[nodiscard]] KOKKOS_FUNCTION int in_ball(int points) const {
    return Kokkos::min(Kokkos::min(int{rule::density_neighbours}, points / 4 + 1), size);
  }

  [[nodiscard]] KOKKOS_FUNCTION static std::int64_t at(int i, int rank) {
    return std::int64_t{i} * most + rank;
  }
  [[nodiscard]] KOKKOS_FUNCTION int neighbour(int i, int rank) const { return index[at(i, rank)]; }
  [[nodiscard]] KOKKOS_FUNCTION double squared_gap(int i, int rank) const {
    return squared_distance[at(i, rank)];
  }
};

/// Sums up the rows of a point and of some of its neighbours, to estimate the density there.
struct Ball {
  double rows = 0;
  double squares = 0;

  KOKKOS_FUNCTION void add(const WeightedPoints& points, int j, double squared_distance) {
    rows += points.weight[j];
    squares += points.weight[j] * (squared_distance + points.squared_radius(j));
  }
  [[nodiscard]] KOKKOS_FUNCTION double variance() const {
    return Kokkos::max(squares / rows, 1e-300);
  }
  /// Returns the logarithm of the density, as Neighbourhoods::level defines it.
  [[nodiscard]] KOKKOS_FUNCTION double level(int dims) const {
    return Kokkos::log(rows) - (dims == 1 ? 0.5 : 1) * Kokkos::log(variance());
  }
};

}  // namespace shoal::detail
