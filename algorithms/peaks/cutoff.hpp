#pragma once

// Finds the cutoff distance d_c, which is the width of the kernel in the paper's density.

#include "peaks_data.hpp"

namespace shoal::detail {

/// Returns how many pairs of points d_c is taken from: all for up to 1,024 points, and beyond that
/// a fixed sample of 131,072.
int cutoff_pairs(int points);

/// Stores d_c in the counters. It is an unweighted quantile of the distances above zero, or 1 if
/// there are none.
void find_cutoff(const ExecutionSpace& exec, const PeaksData& data, double quantile);

}  // namespace shoal::detail
