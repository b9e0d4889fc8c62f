#pragma once

// This header describes how input columns are scaled before clustering.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <shoal/enum_names.hpp>
#include <shoal/geometry.hpp>
#include <shoal/moments.hpp>
#include <span>
#include <vector>

namespace shoal {

enum class Normalization : std::uint8_t {
  none,
  minmax,
  zscore,
  robust,    ///< like zscore, but without the wild values
  automatic  ///< robust if the columns plainly differ in their units, and otherwise none
};

constexpr auto names_of(Normalization /*any*/) {
  using enum Normalization;
  return std::to_array<EnumName<Normalization>>({{none, "none"},
                                                 {minmax, "minmax"},
                                                 {zscore, "zscore"},
                                                 {robust, "robust"},
                                                 {automatic, "auto"}});
}

/// Says which rows a stream's scaling was fitted to.
enum class ScalingSource : std::uint8_t {
  none,
  input,       ///< all rows of the input, in a first pass
  first_rows,  ///< the first rows of an input that can be read only once
  /// Only a store of format 1 has this, for under a hundred first rows.
  first_few_rows,
  ranges,      ///< a separate table of ranges
  rows_so_far  ///< all rows, to which it is fitted again as the stream goes on
};

/// Returns the names that files use. `none` is stored as an empty name.
constexpr auto names_of(ScalingSource /*any*/) {
  using enum ScalingSource;
  return std::to_array<EnumName<ScalingSource>>({{none, ""},
                                                 {input, "input"},
                                                 {first_rows, "first rows"},
                                                 {first_few_rows, "first few rows"},
                                                 {ranges, "ranges"},
                                                 {rows_so_far, "rows so far"}});
}

/// Returns the method that is asked for, or else `usual`. Rows are compared by their angles as they
/// are, so the cosine metric takes `none`, and throws InvalidArgument for any other but
/// `automatic`.
[[nodiscard]] Normalization normalization_for(std::optional<MetricKind> metric,
                                              std::optional<Normalization> asked,
                                              Normalization usual = Normalization::automatic);

/// Rows that wait for the scaling to be fitted may take at most this much memory.
inline constexpr std::int64_t max_waiting_bytes = 256 << 20;

/// Returns how many rows of this width stand for a whole input until more is known.
[[nodiscard]] inline std::int64_t first_rows(int columns) {
  return std::min<std::int64_t>(65'536,
                                max_waiting_bytes / (columns * std::int64_t{sizeof(double)}));
}

/// Describes how input rows become the points that are clustered. First a place on the globe
/// becomes a unit vector: z replaces the latitude, x the longitude, and y follows the last column.
/// For the cosine metric, the whole row becomes a unit vector instead.
/// Then each coordinate v becomes (v - offset) / scale. Every vector has one entry for each
/// coordinate.
struct Scaling {
  Normalization method = Normalization::none;  ///< never `automatic`
  std::optional<Sphere> sphere;
  std::vector<double> offset;
  std::vector<double> scale;
  /// A value outside [low, high] counts as far from the rows that the scaling was fitted to.
  std::vector<double> low;
  std::vector<double> high;
  bool unit_length = false;  ///< for the cosine metric, whose method is `none`

  /// Returns a scaling that changes nothing, except that places on the globe become unit vectors.
  [[nodiscard]] static Scaling unscaled(int columns, std::optional<Sphere> sphere = {});

  /// Fits a scaling to the moments of unscaled points. A constant coordinate gets the scale 1. The
  /// three coordinates of the sphere share one scale, which keeps it round.
  [[nodiscard]] static Scaling fit(Normalization method, std::span<const Moments> moments,
                                   std::optional<Sphere> sphere = {});

  [[nodiscard]] int dims() const { return static_cast<int>(offset.size()); }
  [[nodiscard]] int columns() const { return dims() - (sphere ? 1 : 0); }
  [[nodiscard]] bool is_identity() const {
    return method == Normalization::none && !sphere && !unit_length;
  }
  [[nodiscard]] MetricKind metric() const {
    if (unit_length) return MetricKind::cosine;
    return sphere ? MetricKind::haversine : MetricKind::euclidean;
  }

  /// Returns the scaling that maps places and directions as this one does, but scales nothing.
  [[nodiscard]] Scaling without_scales() const;

  /// Converts a point, such as a centroid, back to the input's units. A longitude comes back
  /// between -180 and 180.
  [[nodiscard]] std::vector<double> to_input(std::span<const double> point) const;

  /// Throws InvalidArgument unless the sizes agree and all scales are finite and above zero.
  void validate() const;

  bool operator==(const Scaling&) const = default;
};

}  // namespace shoal
