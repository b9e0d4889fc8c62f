#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace shoal {

/// How the rows that several ranks give to a stream in one call make one sequence.
enum class RowOrder : std::uint8_t {
  by_rank,  ///< those of rank 0, then those of rank 1, and so on
  by_time   ///< merged by arrival_times(), with ties to the lower rank
};

/// A buffer of this many rows for each rank hides the cost of a step's messages. Up to that size,
/// RowOrder::by_time gives the bits of one rank, for which the ranks share their times. A larger
/// buffer has the same rows, but draws its seeds differently, and sends nothing for a row.
inline constexpr std::int64_t rows_of_a_rank = 16'384;

/// For each row of one source, the greatest time so far: a late row keeps its place.
[[nodiscard]] inline std::vector<double> arrival_times(std::span<const double> times) {
  std::vector<double> arrivals(times.size());
  std::partial_sum(times.begin(), times.end(), arrivals.begin(),
                   [](double a, double b) { return std::max(a, b); });
  return arrivals;
}

}  // namespace shoal
