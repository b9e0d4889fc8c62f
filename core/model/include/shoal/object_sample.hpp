#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

namespace shoal {

/// Returns an even sample of the positions below `count`, in ascending order. It takes one from
/// each of `most` equal stretches, or all positions if there are no more than `most`.
[[nodiscard]] inline std::vector<std::int64_t> spread_sample(std::int64_t count,
                                                             std::int64_t most) {
  const std::int64_t size = std::min(count, most);
  std::vector<std::int64_t> positions;
  for (std::int64_t i = 0; i < size; ++i) {
    const std::int64_t first = i * count / size;
    const std::int64_t width = (i + 1) * count / size - first;
    // The offset varies, because a fixed stride could see only one cluster of an input whose rows
    // cycle through the clusters.
    const double within = std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
    positions.push_back(first + static_cast<std::int64_t>(within * static_cast<double>(width)));
  }
  return positions;
}

/// Holds the sample of objects that CLEVER's report draws.
struct ObjectSample {
  static constexpr std::int64_t most_objects = 20'000;
  static constexpr std::int64_t most_values = 2'000'000;

  std::vector<std::int64_t> objects;  ///< positions among the rows that were kept
  std::vector<double> coordinates;    ///< row-major, in the input's units
  std::vector<std::int64_t> regions;
};

}  // namespace shoal
