#pragma once

// This header describes how input columns are scaled before clustering, and finds a column that
// would dominate the distances if they were not.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <shoal/enum_names.hpp>
#include <shoal/geometry.hpp>
#include <shoal/moments.hpp>
#include <span>
#include <vector>

namespace shoal {

enum class Normalization : std::uint8_t { none, minmax, zscore };

constexpr auto names_of(Normalization /*any*/) {
  using enum Normalization;
  return std::to_array<EnumName<Normalization>>(
      {{none, "none"}, {minmax, "minmax"}, {zscore, "zscore"}});
}

/// Says which rows a stream's scaling was fitted to.
enum class ScalingSource : std::uint8_t {
  none,
  input,       ///< all rows of the input, in a first pass
  first_rows,  ///< the first rows of an input that can be read only once
  /// The run had to stop before it had least_scaling_rows rows. The next run fits the scaling
  /// again.
  first_few_rows,
  ranges  ///< a separate table of ranges
};

/// Returns the names that files use. `none` is stored as an empty name.
constexpr auto names_of(ScalingSource /*any*/) {
  using enum ScalingSource;
  return std::to_array<EnumName<ScalingSource>>({{none, ""},
                                                 {input, "input"},
                                                 {first_rows, "first rows"},
                                                 {first_few_rows, "first few rows"},
                                                 {ranges, "ranges"}});
}

inline constexpr std::int64_t least_scaling_rows = 100;

/// Rows that wait for the scaling to be fitted may take at most this much memory.
inline constexpr std::int64_t max_waiting_bytes = 256 << 20;

/// Returns how many rows of this width stand for a whole input until more is known.
[[nodiscard]] inline std::int64_t first_rows(int columns) {
  return std::min<std::int64_t>(65'536,
                                max_waiting_bytes / (columns * std::int64_t{sizeof(double)}));
}

/// Describes how input rows become the points that are clustered. First a place on the globe
/// becomes a unit vector: z replaces the latitude, x the longitude, and y follows the last column.
/// Then each coordinate v becomes (v - offset) / scale. Every vector has one entry for each
/// coordinate.
struct Scaling {
  Normalization method = Normalization::none;
  std::optional<Sphere> sphere;
  std::vector<double> offset;
  std::vector<double> scale;
  /// A value outside [low, high] counts as far from the rows that the scaling was fitted to.
  std::vector<double> low;
  std::vector<double> high;

  /// Returns a scaling that changes nothing, except that places on the globe become unit vectors.
  [[nodiscard]] static Scaling unscaled(int columns, std::optional<Sphere> sphere = {});

  /// Fits a scaling to the moments of unscaled points. A constant coordinate gets the scale 1. The
  /// three coordinates of the sphere share one scale, which keeps it round.
  [[nodiscard]] static Scaling fit(Normalization method, std::span<const Moments> moments,
                                   std::optional<Sphere> sphere = {});

  [[nodiscard]] int dims() const { return static_cast<int>(offset.size()); }
  [[nodiscard]] int columns() const { return dims() - (sphere ? 1 : 0); }
  [[nodiscard]] bool is_identity() const { return method == Normalization::none && !sphere; }
  [[nodiscard]] MetricKind metric() const {
    return sphere ? MetricKind::haversine : MetricKind::euclidean;
  }

  /// Converts a point, such as a centroid, back to the input's units. A longitude comes back
  /// between -180 and 180.
  [[nodiscard]] std::vector<double> to_input(std::span<const double> point) const;

  /// Throws InvalidArgument unless the sizes agree and all scales are finite and above zero.
  void validate() const;

  bool operator==(const Scaling&) const = default;
};

/// Describes a column whose spread is so large that it would decide all distances by itself.
struct DominantColumn {
  static constexpr int least_columns = 3;  ///< fewer columns have no typical spread

  int column = 0;
  double ratio = 0;  ///< its standard deviation over the median of the non-zero ones
};

/// Returns the widest of three or more columns, if it has at least a hundred times the typical
/// spread. The moments must be those of unscaled points.
[[nodiscard]] std::optional<DominantColumn> dominant_column(std::span<const Moments> moments,
                                                            std::optional<Sphere> sphere = {});

/// Returns what to tell the user if a column dominates. `among` may say which rows were seen.
[[nodiscard]] std::optional<std::string> dominance_message(std::span<const Moments> moments,
                                                           std::optional<Sphere> sphere,
                                                           const std::vector<Column>& columns,
                                                           const std::string& among = {});

}  // namespace shoal
