#pragma once

// The last stage of density peaks, which flags outliers once every point has a cluster.

#include "peaks_data.hpp"

namespace shoal::detail {

/// Flags the points that are much sparser than the rest of their cluster. Sets each point's
/// reach: a row that is nearest to it, but further away than that, is an outlier too.
void flag_sparse(const ExecutionSpace& exec, const PeaksData& data, std::uint8_t* outlier,
                 double* reach);

/// Adds Rodriguez and Laio's halo to the flags: the points less dense than their cluster's border.
void flag_halo(const ExecutionSpace& exec, const PeaksData& data, std::uint8_t* outlier);

}  // namespace shoal::detail
