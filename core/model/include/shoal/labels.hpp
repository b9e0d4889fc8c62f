#pragma once

#include <cstdint>
#include <vector>

namespace shoal {

/// Says where each of some rows belongs, as the columns of `shoal assign` do.
struct Labels {
  /// Each row's cluster or region, or -1 for a row that has a missing value or is off the globe.
  std::vector<int> cluster;
  /// For a stream's result, 1 for each row that is an outlier. For regions it is empty.
  std::vector<std::uint8_t> outlier;
  /// The number of rows that lay far outside the range that the scaling was fitted to.
  std::int64_t far_rows = 0;
};

}  // namespace shoal
