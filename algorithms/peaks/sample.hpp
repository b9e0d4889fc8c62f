#pragma once

// Describes the points as a statistical sample: how many independent observations they hold, and
// how much evidence of a valley chance alone would produce among that many.

#include "peaks_data.hpp"

namespace shoal::detail {

struct SampleStatistics {
  std::vector<double> weights;
  /// This is how many times each distinct row occurs, if the data was copied.
  double copies = 1;
  double distinct_rows = 0;  ///< all rows, divided by `copies`
  /// A group with fewer rows than this is a stray, wherever it lies.
  double least_rows = 0;
  /// This is the variance of counts, relative to that of random rows. It is under 1 for evenly
  /// spaced rows.
  double dispersion = 1;
  /// Evidence is divided by this. It is the dispersion times a factor that grows with the number of
  /// rows, since more rows offer more places for a chance valley.
  double chance = 1;
  /// The mean of the observations that a point is worth.
  double observations_per_point = 1;
};

/// Measures the sample, sets each point's observations, and undoes rounding. The neighbours must
/// have been listed.
SampleStatistics describe_sample(const ExecutionSpace& exec, const PeaksData& data);

}  // namespace shoal::detail
