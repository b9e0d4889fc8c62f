#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <shoal/moments.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace shoal {

enum class Normalization : std::uint8_t { none, minmax, zscore };

inline constexpr std::array<std::string_view, 3> normalization_names = {"none", "minmax", "zscore"};

[[nodiscard]] inline std::string_view name_of(Normalization method) {
  return normalization_names.at(static_cast<std::size_t>(method));
}

/// Two columns, from 0, that hold a place on the globe in degrees.
struct Sphere {
  int latitude = 0;
  int longitude = 1;

  static constexpr double max_latitude = 90;
  static constexpr double min_longitude = -180;
  static constexpr double max_longitude = 360;  ///< both conventions are in use

  bool operator==(const Sphere&) const = default;
};

/// How input rows become the points that are clustered. First a place on the globe becomes a unit
/// vector: z replaces the latitude, x the longitude, and y follows the last column. Then each
/// coordinate v becomes (v - offset) / scale. All vectors have one entry a coordinate.
struct Scaling {
  Normalization method = Normalization::none;
  std::optional<Sphere> sphere;
  std::vector<double> offset;
  std::vector<double> scale;
  /// Values outside [low, high] are far from all that the scaling was fitted to.
  std::vector<double> low;
  std::vector<double> high;

  /// Leaves the columns as they are, but for the sphere.
  [[nodiscard]] static Scaling unscaled(int columns, std::optional<Sphere> sphere = {});

  /// From the moments of unscaled points. A constant coordinate gets the scale 1. The three
  /// coordinates of the sphere share one scale, which keeps it round.
  [[nodiscard]] static Scaling fit(Normalization method, std::span<const Moments> moments,
                                   std::optional<Sphere> sphere = {});

  [[nodiscard]] int dims() const { return static_cast<int>(offset.size()); }
  [[nodiscard]] int columns() const { return dims() - (sphere ? 1 : 0); }
  [[nodiscard]] bool is_identity() const { return method == Normalization::none && !sphere; }
  [[nodiscard]] std::string_view metric_name() const { return sphere ? "haversine" : "euclidean"; }

  /// A point, such as a centroid, in the input's units. Its longitude is from -180 to 180.
  [[nodiscard]] std::vector<double> to_input(std::span<const double> point) const;

  /// Throws InvalidArgument unless the sizes agree and all scales are finite and above zero.
  void validate() const;

  bool operator==(const Scaling&) const = default;
};

/// A column that would decide all distances by itself.
struct DominantColumn {
  static constexpr int least_columns = 3;  ///< with fewer, no spread is typical

  int column = 0;
  double ratio = 0;  ///< of its standard deviation to the median of those that are not zero
};

/// The widest of three or more columns, if it has a hundred times the typical spread. The moments
/// are those of unscaled points.
[[nodiscard]] std::optional<DominantColumn> dominant_column(std::span<const Moments> moments,
                                                            std::optional<Sphere> sphere = {});

}  // namespace shoal
