#pragma once

// This header holds the options of the synthetic data sets that generate() makes.

#include <cstdint>
#include <optional>
#include <shoal/enum_names.hpp>

namespace shoal {

enum class DataKind : std::uint8_t {
  /// Rows come from round Gaussians of equal weight, whose means are uniform in the unit cube.
  gaussians,
  /// Rows come from the same Gaussians, and from a source that keeps moving to new places.
  drift,
  /// Rows form spirals, rings, crescents, bars, blobs, waves and crosses in the unit square, with
  /// noise around them.
  shapes,
  /// Rows evenly fill ellipses in the unit square.
  ovals,
};

constexpr auto names_of(DataKind /*any*/) {
  using enum DataKind;
  return std::to_array<EnumName<DataKind>>(
      {{gaussians, "gaussians"}, {drift, "drift"}, {shapes, "shapes"}, {ovals, "ovals"}});
}

/// A generated row that belongs to no cluster gets this label.
inline constexpr int noise_label = -1;

struct GenerateOptions {
  DataKind kind = DataKind::gaussians;
  /// The default is 20 Gaussians, 7 shapes or 10 ovals.
  std::optional<int> clusters;
  /// For `gaussians` and `drift`, this is the standard deviation of each coordinate.
  double sigma = 0.02;
  /// For `drift`, this share of the rows comes from the fixed Gaussians. The rest count as noise.
  double absorption = 0.9;
  /// For `shapes`, this share of the rows is uniform in the unit square, and so may fall on a
  /// shape.
  double noise = 0.05;
  std::uint64_t seed = 1;

  [[nodiscard]] int cluster_count() const;

  /// Throws InvalidArgument if a value is out of range, or the kind cannot have `dims` dimensions.
  void validate(int dims) const;
};

}  // namespace shoal
