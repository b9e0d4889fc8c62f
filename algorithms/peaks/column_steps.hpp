#pragma once

// Tells from their values which columns were rounded, and to what step.

#include <vector>

namespace shoal::detail {

/// A coordinate that is the same for all the rows of a point, and the number of those rows.
struct ExactValue {
  double value;
  double rows;
};

/// The step to which a column is rounded. It holds for the values up to `limit` that are above the
/// limit of the entry before.
struct RoundingStep {
  double limit;
  double width;
};

/// Returns the steps of each column: none if it is not rounded, one if its values lie on a grid,
/// and several if their spacing changes smoothly, as with the logarithms of counts. Values within
/// `tolerance` of each other count as equal.
std::vector<std::vector<RoundingStep>> find_steps(std::vector<std::vector<ExactValue>> columns,
                                                  double tolerance);

}  // namespace shoal::detail
