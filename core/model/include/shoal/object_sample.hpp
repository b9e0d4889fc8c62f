#pragma once

#include <algorithm>
#include <array>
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

/// Says which cells of a grid hold any object, where objects have two coordinates.
struct Footprint {
  static constexpr int side = 192;

  /// The columns that run east and north.
  std::array<int, 2> axes = {0, 1};
  /// For each axis, where the grid starts and how wide a cell is. On the globe, the longitudes of a
  /// grid that crosses the date line go on past 180.
  std::array<double, 2> origin = {};
  std::array<double, 2> step = {};
  std::vector<std::int64_t>
      occupied;  ///< row-major, from the south; it is empty if there is no grid
};

/// Holds what CLEVER's report and its outlines need of the objects.
struct ObjectSample {
  static constexpr std::int64_t most_objects = 20'000;
  static constexpr std::int64_t most_values = 2'000'000;

  std::vector<std::int64_t> objects;  ///< positions among the rows that were kept
  std::vector<double> coordinates;    ///< row-major, in the input's units
  std::vector<std::int64_t> regions;
  Footprint footprint;
};

}  // namespace shoal
