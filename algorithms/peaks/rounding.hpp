#pragma once

// Rounded columns. A value stands for all that round to it, so a column's step is a floor on each
// point's variance, and the spaces between its values are no valleys.

#include "column_steps.hpp"
#include "landscape.hpp"

namespace shoal::detail {

/// The steps of all columns, as kernels see them.
struct Rounding {
  /// Differences and deviations up to this are the errors of arithmetic.
  double tolerance = 0;
  /// Column k has the entries from starts[k] up to starts[k + 1]. Both are empty if no column is
  /// rounded.
  Vector<int> starts;
  Vector<Step> entries;

  [[nodiscard]] KOKKOS_FUNCTION double step(int k, double value) const {
    for (int e = starts(k); e < starts(k + 1); ++e) {
      if (value <= entries(e).limit) return entries(e).width;
    }
    return 0;
  }

  /// Of the box of values that round to those of point i.
  [[nodiscard]] KOKKOS_FUNCTION double squared_diagonal(const WeightedPoints& points, int i) const {
    double sum = 0;
    for (int k = 0; k + 1 < starts.extent_int(0); ++k) {
      const double width = step(k, points.rows.row(i)[k]);
      sum += width * width;
    }
    return sum;
  }
};

/// Looks at a sample of the points. It needs their neighbours.
Rounding find_rounding(const ExecutionSpace& exec, const Landscape& land);

/// Adds the variance that rounding took away. If some point's neighbours do not reach the next
/// value of a column, all are listed again, with each point at a random place within its steps.
void undo_rounding(const ExecutionSpace& exec, const Landscape& land, const Rounding& rounding);

}  // namespace shoal::detail
