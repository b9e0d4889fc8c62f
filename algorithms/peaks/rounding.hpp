#pragma once

// Rounded columns. A value stands for all that round to it, so a column's step is a floor on each
// point's variance, and the spaces between its values are no valleys.

#include "landscape.hpp"

namespace shoal::detail {

struct Rounding {
  /// Differences and deviations up to this are the errors of arithmetic.
  double tolerance = 0;
  /// For each column, or zero if it is not rounded.
  std::vector<double> steps;
};

/// Looks at a sample of the points. It needs their neighbours.
Rounding find_rounding(const ExecutionSpace& exec, const Landscape& land);

/// Adds the variance that rounding took away. If some point's neighbours do not reach the next
/// value of a column, all are listed again, with each point at a random place within its steps.
void undo_rounding(const ExecutionSpace& exec, const Landscape& land, const Rounding& rounding);

}  // namespace shoal::detail
