#pragma once

// Tells from their values which columns were rounded, and to what step.

#include <vector>

namespace shoal::detail {

/// A value that is the same for all the rows of a point.
struct ExactValue {
  double value;
  double rows;
};

/// The step of a column, for values up to `limit` and beyond that of the entry before.
struct Step {
  double limit;
  double width;
};

/// For each column: no entry if it is not rounded, one if its values lie on a grid, and several if
/// their spacing changes smoothly, as with the logarithms of counts. Values within `tolerance` of
/// each other are equal.
std::vector<std::vector<Step>> find_steps(std::vector<std::vector<ExactValue>> columns,
                                          double tolerance);

}  // namespace shoal::detail
