#pragma once

#include <shoal/scaling.hpp>
#include <span>
#include <vector>

namespace shoal {

/// Weighted points on the host, such as the rows or the micro-clusters of one cluster.
struct Cloud {
  int dims = 0;
  std::vector<double> points;  ///< row-major
  std::vector<double> weights;

  [[nodiscard]] int size() const { return static_cast<int>(weights.size()); }
  [[nodiscard]] std::span<const double> point(int i) const {
    return std::span(points).subspan(std::size_t(i) * dims, dims);
  }

  void append(std::span<const double> point, double weight);
  void append(const Cloud& other);
  /// Moves every point by `offset`.
  void shift(std::span<const double> offset);

  [[nodiscard]] double weight() const;
  /// Returns how many rows of equal weight would tell as much (Kish's effective sample size).
  [[nodiscard]] double rows() const;
  [[nodiscard]] std::vector<double> mean() const;

  /// Returns a cloud for each group below `count`, with the points that `groups` gives to it.
  [[nodiscard]] std::vector<Cloud> divided(std::span<const int> groups, int count) const;
  /// Returns at most `most` of the points, with the same weight in all.
  [[nodiscard]] Cloud thinned(int most) const;
  /// These apply and undo the offsets and scales of a scaling.
  [[nodiscard]] Cloud scaled(const Scaling& scaling) const;
  [[nodiscard]] Cloud unscaled(const Scaling& scaling) const;

  bool operator==(const Cloud&) const = default;
};

}  // namespace shoal
