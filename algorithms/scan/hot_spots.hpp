#pragma once

#include "chance.hpp"
#include "hotspot.hpp"
#include "scanner.hpp"

namespace shoal::detail {

struct HotSpots {
  /// The last of them holds all that is in no hot spot.
  std::vector<Region> regions;
  std::vector<int> region_of_cell;
};

/// Finds the best hot spot, and then the best among the other cells for as long as they stand out.
/// Those that stand out and adjoin become one. `chance` is null if nothing is to be tested.
[[nodiscard]] HotSpots find_hot_spots(const Cells& cells, const Windows& windows,
                                      const Scanner& scanner, Hotspot& fitness, Chance* chance);

/// Returns the statistics of replicates in which all cases are dealt among the cells at random, in
/// proportion to their population. `records` are those of the data.
[[nodiscard]] std::vector<double> scan_dealt_cases(const Scanner& scanner, Scanner::Records records,
                                                   Tally all, std::uint64_t seed, int first,
                                                   int count);

}  // namespace shoal::detail
