#pragma once

#include "landscape.hpp"

namespace shoal::detail {

/// How many pairs of points d_c is taken from: all for up to 1,024 points, and beyond that a
/// fixed sample of 131,072.
int cutoff_pairs(int points);

/// Leaves d_c in the counters: a quantile of the distances above zero, unweighted; 1 if there are
/// none.
void find_cutoff(const ExecutionSpace& exec, const Landscape& land, double quantile);

}  // namespace shoal::detail
