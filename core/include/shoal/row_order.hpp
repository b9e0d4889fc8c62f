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
  by_time   ///< merged by arrival_times(), for ranks that each have a source of their own
};

/// For each row of one source, the greatest time so far: a late row keeps its place.
[[nodiscard]] inline std::vector<double> arrival_times(std::span<const double> times) {
  std::vector<double> arrivals(times.size());
  std::partial_sum(times.begin(), times.end(), arrivals.begin(),
                   [](double a, double b) { return std::max(a, b); });
  return arrivals;
}

}  // namespace shoal
