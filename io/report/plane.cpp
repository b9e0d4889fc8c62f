#include "plane.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <shoal/object_sample.hpp>

namespace shoal::io {
namespace {

using Values = std::vector<double>;

Values column_of(std::span<const double> rows, std::size_t width, std::size_t column) {
  Values values;
  for (std::size_t at = column; at < rows.size(); at += width) values.push_back(rows[at]);
  return values;
}

/// Shifts longitudes by whole turns, so that the map's edge falls in the emptiest of twelve
/// sectors. In a tie, it prefers the sector of the date line.
Values unbroken(Values longitudes, std::span<const double> weights) {
  constexpr int sectors = 12;
  constexpr double sector = 360.0 / sectors;
  std::array<double, sectors> load{};
  for (std::size_t i = 0; i < weights.size(); ++i) {
    load.at(std::lround((longitudes[i] + 180) / sector) % sectors) += weights[i];
  }
  const auto emptiest = std::ranges::min_element(load) - load.begin();
  const double middle = sector * static_cast<double>(emptiest);
  for (double& degrees : longitudes) degrees = middle + std::remainder(degrees - middle, 360);
  return longitudes;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(Values& sum, double factor, std::span<const double> term) {
  for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += factor * term[k];
}

/// Holds scaled rows minus their weighted mean, in a unit that keeps their squares finite.
class CentredRows {
 public:
  CentredRows(std::span<const double> rows, std::span<const double> weights, const Values& scale)
      : width_(scale.size()), values_(rows.size()) {
    // The first row is subtracted first, so that a large offset costs no digits.
    for (std::size_t at = 0; at < rows.size(); ++at) {
      values_[at] = (rows[at] - rows[at % width_]) / scale[at % width_];
    }
    const double total = std::reduce(weights.begin(), weights.end());
    Values mean(width_);
    for (std::size_t i = 0; i < weights.size(); ++i) add_multiple(mean, weights[i] / total, row(i));
    for (std::size_t at = 0; at < values_.size(); ++at) values_[at] -= mean[at % width_];
    if (const auto [low, high] = std::ranges::minmax(values_); high > low) unit_ = high - low;
    for (double& value : values_) value /= unit_;
  }

  [[nodiscard]] std::span<const double> row(std::size_t i) const {
    return std::span(values_).subspan(i * width_, width_);
  }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] double unit() const { return unit_; }

 private:
  std::size_t width_;
  Values values_;
  double unit_ = 1;
};

/// Finds the direction of most variance at right angles to `taken` by power iteration, or returns
/// zeros if there is none. It never forms the covariance matrix, which thousands of columns would
/// make too large.
Values principal_direction(const CentredRows& rows, std::span<const double> weights,
                           const Values& taken) {
  constexpr int iterations = 30;
  constexpr double rounding = 1e-9;
  const auto width = static_cast<std::int64_t>(rows.width());
  const auto sample = spread_sample(std::ssize(weights), 500 + 500'000 / width);
  Values direction(width);
  // The start is irregular, so that symmetric data cannot put the answer at right angles to it.
  for (int k = 0; k < width; ++k) direction[k] = std::sin(k + 1.0);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    Values next(width);
    for (const std::int64_t i : sample) {
      add_multiple(next, weights[i] * dot(rows.row(i), direction), rows.row(i));
    }
    const double whole = std::sqrt(dot(next, next));
    add_multiple(next, -dot(next, taken), taken);
    const double length = std::sqrt(dot(next, next));
    if (length <= rounding * whole) return Values(width);
    for (int k = 0; k < width; ++k) direction[k] = next[k] / length;
  }
  return direction;
}

Plane project(const CentredRows& rows, std::span<const double> weights) {
  double variance = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    variance += weights[i] * dot(rows.row(i), rows.row(i));
  }
  Plane plane{.kind = Plane::Kind::components};
  Values direction(rows.width());
  for (Plane::Axis& axis : plane.axes) {
    direction = principal_direction(rows, weights, direction);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double along = dot(rows.row(i), direction);
      axis.values.push_back(along * rows.unit());
      if (variance > 0) axis.variance_share += weights[i] * along * along / variance;
    }
  }
  return plane;
}

}  // namespace

Plane lay_out(std::span<const double> rows, std::span<const double> weights,
              const Scaling& scaling) {
  const int width = scaling.columns();
  if (width > 2 && !scaling.sphere) return project({rows, weights, scaling.scale}, weights);
  Plane plane;
  auto& [x, y] = plane.axes;
  if (scaling.sphere) {
    plane.kind = Plane::Kind::map;
    x.values = unbroken(column_of(rows, width, scaling.sphere->longitude), weights);
    y.values = column_of(rows, width, scaling.sphere->latitude);
  } else {
    x = {column_of(rows, width, 0), scaling.scale[0]};
    y = width == 2 ? Plane::Axis{column_of(rows, width, 1), scaling.scale[1]}
                   : Plane::Axis{Values(weights.size())};
  }
  return plane;
}

}  // namespace shoal::io
