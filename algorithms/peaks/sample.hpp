#pragma once

// The points as a statistical sample: how many independent observations they hold, and how much
// evidence of a valley chance alone would put among that many.

#include "landscape.hpp"

namespace shoal::detail {

struct Sample {
  std::vector<double> weights;
  /// The rows that one distinct row has become, if the data was copied.
  double copies = 1;
  double distinct_rows = 0;  ///< all rows, over that number
  /// Fewer rows than this are strays, wherever they lie.
  double least_rows = 0;
  /// The variance of counts, over that of random rows. It is under 1 for evenly spaced rows.
  double dispersion = 1;
  /// Evidence is divided by this: the dispersion, and a factor that grows with the observations,
  /// which offer more places for a chance valley.
  double chance = 1;
  /// The mean of the observations that a point is worth.
  double observations_per_point = 1;
};

/// Sets each point's observations, and undoes rounding. It needs the neighbours.
Sample describe_sample(const ExecutionSpace& exec, const Landscape& land);

}  // namespace shoal::detail
