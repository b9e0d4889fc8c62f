#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace shoal {

enum class DataKind : std::uint8_t {
  /// Round Gaussians of equal weight, with means uniform in the unit cube.
  gaussians,
  /// The same Gaussians, and rows from a source that moves on to new places and never returns.
  drift,
  /// Spirals, rings, crescents, bars, blobs, waves and crosses in the unit square, in noise.
  shapes,
  /// Evenly filled ellipses in the unit square.
  ovals,
};

constexpr auto names_of(DataKind /*any*/) {
  return std::array<std::string_view, 4>{"gaussians", "drift", "shapes", "ovals"};
}

/// The label of a generated row that belongs to no cluster.
inline constexpr int noise_label = -1;

struct GenerateOptions {
  DataKind kind = DataKind::gaussians;
  /// Without it: 20 Gaussians, 7 shapes or 10 ovals.
  std::optional<int> clusters;
  /// gaussians, drift: the standard deviation of each coordinate.
  double sigma = 0.02;
  /// drift: the share of rows that come from the fixed Gaussians. The rest count as noise.
  double absorption = 0.9;
  /// shapes: the share of rows that are uniform in the unit square, on the shapes or between them.
  double noise = 0.05;
  std::uint64_t seed = 1;

  [[nodiscard]] int cluster_count() const;

  /// Throws InvalidArgument if a value is out of range, or the kind cannot have `dims` dimensions.
  void validate(int dims) const;
};

}  // namespace shoal
