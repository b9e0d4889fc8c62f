#pragma once

#include <shoal/detail/rows.hpp>
#include <shoal/detail/tiles.hpp>

namespace shoal::detail {

/// The input of density peaks as kernels see it. It does not own the data. Like every array that
/// fold_distances() reads by column, `weight` is padded as a Panel's columns are.
struct WeightedPoints {
  int count;
  PaddedRows rows;
  Panel<double> panel;
  PaddedRows variance;  ///< of each point's rows, by coordinate
  double* weight;
  double* radius;        ///< the root of the sum of those variances
  double* observations;  ///< how many independent rows the point is worth

  template <class Lanes>
  [[nodiscard]] KOKKOS_FUNCTION double squared_distance(const Lanes& lanes, int i, int j) const {
    return detail::squared_distance(lanes, rows.point(i), 0, rows.row(j));
  }
  [[nodiscard]] KOKKOS_FUNCTION double squared_radius(int i) const { return radius[i] * radius[i]; }
};

/// The base of a job over all pairs of the points.
struct AllPairs : SquaredDifferences<double> {
  WeightedPoints points;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double coordinate(std::int64_t i, int k) const {
    return points.rows.row(i)[k];
  }
};

template <class Job>
void fold_all_pairs(const char* label, const ExecutionSpace& exec, const Job& job) {
  fold_distances(label, exec, job.points.count, job.points.panel, job.points.count, job);
}

}  // namespace shoal::detail
