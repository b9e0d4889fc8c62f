#pragma once

#include <cstdint>
#include <optional>
#include <shoal/detail/host_device.hpp>
#include <shoal/diagnostics.hpp>
#include <shoal/enum_names.hpp>
#include <shoal/schema.hpp>

namespace shoal {

/// The metrics that can be chosen by name. A result has `given` if its distances came as a matrix,
/// and `custom` if they came from a type of the caller's.
enum class MetricKind : std::uint8_t { euclidean, manhattan, haversine, given, custom, cosine };

constexpr auto names_of(MetricKind /*any*/) {
  using enum MetricKind;
  return std::to_array<EnumName<MetricKind>>({{euclidean, "euclidean"},
                                              {manhattan, "manhattan"},
                                              {haversine, "haversine"},
                                              {cosine, "cosine"},
                                              {given, "given"},
                                              {custom, "custom"}});
}

[[nodiscard]] constexpr bool can_be_chosen(MetricKind metric) {
  return metric != MetricKind::given && metric != MetricKind::custom;
}

/// Micro-clusters are Euclidean sums, so a stream takes only metrics that can be mapped to those.
[[nodiscard]] constexpr bool suits_streams(MetricKind metric) {
  return metric == MetricKind::euclidean || metric == MetricKind::haversine ||
         metric == MetricKind::cosine;
}

/// Two columns, from 0, that hold a place on the globe in degrees.
struct Sphere {
  int latitude = 0;
  int longitude = 1;

  /// Tells whether these degrees are a place. Longitudes from -180 and up to 360 are both in use.
  SHOAL_HOST_DEVICE static bool holds(double north, double east) {
    return north >= -90 && north <= 90 && east >= -180 && east <= 360;
  }

  bool operator==(const Sphere&) const = default;
};

/// Finds the columns that get great-circle geometry, and notes them. They are the pair that is
/// named as latitude and longitude or, if haversine is asked for, the only two in that order. With
/// any other metric there are none.
[[nodiscard]] std::optional<Sphere> find_sphere(const std::vector<Column>& columns,
                                                std::optional<MetricKind> metric,
                                                const Diagnostics& diagnostics);

}  // namespace shoal
