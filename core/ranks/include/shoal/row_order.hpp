#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace shoal {

/// Says how the rows that several ranks give to a stream in one call are put into one sequence.
enum class RowOrder : std::uint8_t {
  by_rank,  ///< those of rank 0, then those of rank 1, and so on
  by_time   ///< merged by arrival_times(), with ties to the lower rank
};

/// A stream's buffer of this many rows for each rank hides the cost of a step's messages. Up to
/// that size, RowOrder::by_time gives bit for bit the result of a single rank, and to do so the
/// ranks exchange the times of their rows. A larger buffer holds the same rows, but draws its seeds
/// differently, and sends nothing for individual rows.
inline constexpr std::int64_t rows_of_a_rank = 16'384;

/// Returns the running maximum of one source's times. Merging by these keeps a late row in its
/// place among the rows of its source.
[[nodiscard]] inline std::vector<double> arrival_times(std::span<const double> times) {
  std::vector<double> arrivals(times.size());
  std::partial_sum(times.begin(), times.end(), arrivals.begin(),
                   [](double a, double b) { return std::max(a, b); });
  return arrivals;
}

}  // namespace shoal
