#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

namespace shoal {

/// Rising positions below `count`: all of them, or one from each of `most` equal stretches.
[[nodiscard]] inline std::vector<std::int64_t> spread_sample(std::int64_t count,
                                                             std::int64_t most) {
  const std::int64_t size = std::min(count, most);
  std::vector<std::int64_t> positions;
  for (std::int64_t i = 0; i < size; ++i) {
    const std::int64_t first = i * count / size;
    const std::int64_t width = (i + 1) * count / size - first;
    // A fixed stride would see one cluster of an input that takes its clusters in turn.
    const double within = std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
    positions.push_back(first + static_cast<std::int64_t>(within * static_cast<double>(width)));
  }
  return positions;
}

/// The objects that CLEVER's report draws.
struct ObjectSample {
  static constexpr std::int64_t most_objects = 20'000;
  static constexpr std::int64_t most_values = 2'000'000;

  std::vector<std::int64_t> objects;  ///< positions among the rows that were kept
  std::vector<double> coordinates;    ///< row-major, in the input's units
  std::vector<std::int64_t> regions;
};

}  // namespace shoal
