#pragma once

// These functions finish a result whose regions and objects' regions are known. All shards call
// them.

#include <shoal/region_finder.hpp>

namespace shoal::detail {

/// Numbers the regions in order of falling reward.
void rank_regions(RegionResult& result);

/// Sets the mean of each region's rows.
void locate_regions(const PreparedSearch& search, const std::vector<double>& weights);

/// Computes each region's statistics again from its own values alone. The sums of the search have
/// one scale for all regions, so a huge value in one would round away those of the others.
void restate_statistics(const PreparedSearch& search, const Matrix<const double>& values);

}  // namespace shoal::detail
