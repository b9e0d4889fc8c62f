#pragma once

// Corrects for rounded columns. A value stands for all that round to it, so a column's step sets a
// floor on each point's variance, and the spaces between its values must not count as valleys.

#include "column_steps.hpp"
#include "peaks_data.hpp"

namespace shoal::detail {

/// The steps of all columns, as kernels see them.
struct Rounding {
  /// Differences and deviations up to this count as floating-point error.
  double tolerance = 0;
  /// Column k has the entries from starts[k] up to starts[k + 1]. Both are empty if no column is
  /// rounded.
  Vector<int> starts;
  Vector<RoundingStep> entries;

  [[nodiscard]] KOKKOS_FUNCTION double step(int k, double value) const {
    for (int e = starts(k); e < starts(k + 1); ++e) {
      if (value <= entries(e).limit) return entries(e).width;
    }
    return 0;
  }

  /// Returns the squared diagonal of the box of values that round to those of point i.
  [[nodiscard]] KOKKOS_FUNCTION double squared_diagonal(const WeightedPoints& points, int i) const {
    double sum = 0;
    for (int k = 0; k + 1 < starts.extent_int(0); ++k) {
      const double width = step(k, points.rows.row(i)[k]);
      sum += width * width;
    }
    return sum;
  }
};

/// Detects rounding in a sample of the points. Their neighbours must have been listed.
Rounding find_rounding(const ExecutionSpace& exec, const PeaksData& data);

/// Adds the variance that rounding took away. If some point's neighbours do not reach the next
/// value of a column, it lists all neighbours again, with each point dithered within its steps.
void undo_rounding(const ExecutionSpace& exec, const PeaksData& data, const Rounding& rounding);

}  // namespace shoal::detail
