#pragma once

// The two ways in which the paper chooses centres from the decision graph. The densest point is
// always one, and every other point follows its nearest denser point. The points must be distinct.

#include "landscape.hpp"

namespace shoal::detail {

/// The `clusters` points with the greatest density x distance.
void choose_by_count(const ExecutionSpace& exec, const Landscape& land, int clusters);

void choose_by_thresholds(const ExecutionSpace& exec, const Landscape& land, double min_density,
                          double min_distance);

}  // namespace shoal::detail
