#pragma once

#include <map>

#include "region_map.hpp"

namespace shoal::io {

/// A ring has the region on its left, and does not repeat its first place. No two rings of a region
/// touch.
using Ring = std::vector<Place>;

/// Returns the rings of each region within a frame.
[[nodiscard]] std::map<int, std::vector<Ring>> trace_borders(const RegionMap& map,
                                                             const Box& frame);

}  // namespace shoal::io
