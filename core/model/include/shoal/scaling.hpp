#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <shoal/enum_names.hpp>
#include <shoal/geometry.hpp>
#include <shoal/moments.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace shoal {

enum class Normalization : std::uint8_t { none, minmax, zscore };

constexpr auto names_of(Normalization /*any*/) {
  return std::array<std::string_view, 3>{"none", "minmax", "zscore"};
}

/// Says which rows a stream's scaling was fitted to.
enum class ScalingSource : std::uint8_t {
  none,
  input,       ///< all of them, in a first pass
  first_rows,  ///< those at the start of an input that can be read only once
  /// Fewer than least_scaling_rows, because the run had to stop. The next run fits it again.
  first_few_rows,
  ranges  ///< a table of its own
};

/// Files have no name for `none`.
constexpr auto names_of(ScalingSource /*any*/) {
  return std::array<std::string_view, 5>{"", "input", "first rows", "first few rows", "ranges"};
}

inline constexpr std::int64_t least_scaling_rows = 100;

/// The most memory that rows may take while they wait for their scaling.
inline constexpr std::int64_t max_waiting_bytes = 256 << 20;

/// Returns how many rows of this width stand for a whole input until more is known.
[[nodiscard]] inline std::int64_t first_rows(int columns) {
  return std::min<std::int64_t>(65'536,
                                max_waiting_bytes / (columns * std::int64_t{sizeof(double)}));
}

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
  [[nodiscard]] MetricKind metric() const {
    return sphere ? MetricKind::haversine : MetricKind::euclidean;
  }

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

/// Returns what to tell the user if there is such a column. `among` may say which rows were seen.
[[nodiscard]] std::optional<std::string> dominance_message(std::span<const Moments> moments,
                                                           std::optional<Sphere> sphere,
                                                           const std::vector<Column>& columns,
                                                           const std::string& among = {});

}  // namespace shoal
