#pragma once

#include "landscape.hpp"

namespace shoal::detail {

/// Parts the points along the valleys of their local density that are too deep to be chance.
/// `resolution` divides that depth.
void part_by_valleys(const ExecutionSpace& exec, const Landscape& land, double resolution);

/// The same, at the resolution that gives this many clusters. Returns false if none does.
bool part_into(const ExecutionSpace& exec, const Landscape& land, int clusters);

}  // namespace shoal::detail
