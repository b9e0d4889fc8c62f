#pragma once

#include <cmath>
#include <cstdint>
#include <shoal/detail/host_device.hpp>

namespace shoal {

/// Chan, Golub and LeVeque's update, which gives the mean and the sum of squared deviations of two
/// sets of rows together. It is made once from their weights, and then serves every coordinate.
struct MomentUpdate {
  double share;
  double cross;

  /// The weight `other` must be above zero.
  SHOAL_HOST_DEVICE MomentUpdate(double own, double other)
      : share(other / (own + other)), cross(own * share) {}

  /// Takes numbers, or packs of them.
  template <class P>
  SHOAL_HOST_DEVICE void join(P& mean, P& m2, P other_mean, P other_m2) const {
    const P step = other_mean - mean;
    m2 += other_m2 + step * step * cross;
    mean += step * share;
  }

  /// Does the same where only the mean is kept.
  SHOAL_HOST_DEVICE void join(double& mean, double other_mean) const {
    mean += (other_mean - mean) * share;
  }
};

/// The values of one coordinate, in centred form.
struct Moments {
  std::int64_t count = 0;
  double min = 0;
  double max = 0;
  double mean = 0;
  double m2 = 0;  ///< the sum of squared deviations from the mean

  /// Adds the values that `other` describes.
  SHOAL_HOST_DEVICE void join(const Moments& other) {
    if (other.count == 0) return;
    min = count == 0 || other.min < min ? other.min : min;
    max = count == 0 || other.max > max ? other.max : max;
    MomentUpdate(static_cast<double>(count), static_cast<double>(other.count))
        .join(mean, m2, other.mean, other.m2);
    count += other.count;
  }

  /// Returns the standard deviation.
  [[nodiscard]] double deviation() const {
    return count > 0 ? std::sqrt(m2 / static_cast<double>(count)) : 0;
  }

  bool operator==(const Moments&) const = default;
};

}  // namespace shoal
