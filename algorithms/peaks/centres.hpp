#pragma once

// The two ways in which the paper chooses centres from the decision graph. The densest point is
// always one, and every other point follows its nearest denser point. The points must be distinct.

#include "peaks_data.hpp"

namespace shoal::detail {

/// Takes as centres the `clusters` points with the greatest product of density and distance.
void choose_by_count(const ExecutionSpace& exec, const PeaksData& data, int clusters);

/// Takes as centres the points that reach both thresholds.
void choose_by_thresholds(const ExecutionSpace& exec, const PeaksData& data, double min_density,
                          double min_distance);

}  // namespace shoal::detail
