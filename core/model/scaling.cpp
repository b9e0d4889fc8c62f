#include <algorithm>
#include <cmath>
#include <numbers>
#include <shoal/errors.hpp>
#include <shoal/limits.hpp>
#include <shoal/scaling.hpp>

namespace shoal {
namespace {

constexpr double degrees_per_radian = 180 / std::numbers::pi;

struct Extent {
  double width = 0;
  double deviation = 0;
};

/// Returns the extent of each coordinate. The sphere's three coordinates share one extent, and
/// together count as two columns' worth of variance.
std::vector<Extent> extents(std::span<const Moments> moments, std::optional<Sphere> sphere) {
  std::vector<Extent> all;
  for (const Moments& values : moments)
    all.push_back({values.max - values.min, values.deviation()});
  if (sphere) {
    Extent& x = all[sphere->longitude];
    Extent& y = all.back();
    Extent& z = all[sphere->latitude];
    x = y = z = {std::max({x.width, y.width, z.width}),
                 std::hypot(x.deviation, y.deviation, z.deviation) / std::numbers::sqrt2};
  }
  return all;
}

}  // namespace

Scaling Scaling::unscaled(int columns, std::optional<Sphere> sphere) {
  const int dims = std::max(columns, 0) + (sphere ? 1 : 0);
  const auto all = [&](double value) { return std::vector<double>(dims, value); };
  Scaling scaling = {Normalization::none, sphere, all(0), all(1), all(-max_coordinate),
                     all(max_coordinate)};
  scaling.validate();
  return scaling;
}

Scaling Scaling::without_scales() const {
  Scaling plain = unscaled(columns(), sphere);
  plain.unit_length = unit_length;
  return plain;
}

Normalization normalization_for(std::optional<MetricKind> metric,
                                std::optional<Normalization> asked, Normalization usual) {
  using enum Normalization;
  if (metric != MetricKind::cosine) return asked.value_or(usual);
  if (asked.value_or(none) == none || asked == automatic) return none;
  throw InvalidArgument("--metric cosine gives each row a length of 1, so leave out --normalize");
}

Scaling Scaling::fit(Normalization method, std::span<const Moments> moments,
                     std::optional<Sphere> sphere) {
  Scaling scaling = unscaled(static_cast<int>(moments.size()) - (sphere ? 1 : 0), sphere);
  if (method == Normalization::automatic) {
    throw InvalidArgument("moments cannot tell whether to scale; use fit_scaling() of spread.hpp");
  }
  scaling.method = method;
  if (method == Normalization::none) return scaling;
  const bool minmax = method == Normalization::minmax;
  const std::vector<Extent> extent = extents(moments, sphere);
  for (std::size_t k = 0; k < moments.size(); ++k) {
    const double spread = minmax ? extent[k].width : extent[k].deviation;
    scaling.offset[k] = minmax ? moments[k].min : moments[k].mean;
    scaling.scale[k] = spread > 0 ? spread : 1;
    scaling.low[k] = moments[k].min - extent[k].width;
    scaling.high[k] = moments[k].max + extent[k].width;
  }
  return scaling;
}

std::vector<double> Scaling::to_input(std::span<const double> point) const {
  if (point.size() != offset.size()) throw InvalidArgument("the point does not fit the scaling");
  std::vector<double> row(point.size());
  for (std::size_t k = 0; k < row.size(); ++k) row[k] = point[k] * scale[k] + offset[k];
  if (sphere) {
    const double x = row[sphere->longitude];
    const double y = row.back();
    const double z = row[sphere->latitude];
    row[sphere->latitude] = std::atan2(z, std::hypot(x, y)) * degrees_per_radian;
    row[sphere->longitude] = std::atan2(y, x) * degrees_per_radian;
    row.pop_back();
  }
  return row;
}

void Scaling::validate() const {
  const auto is_column = [&](int k) { return k >= 0 && k < columns(); };
  if (columns() < 1 || scale.size() != offset.size() || low.size() != offset.size() ||
      high.size() != offset.size()) {
    throw InvalidArgument("a scaling needs a column, and one entry a coordinate in each array");
  }
  if (sphere && (!is_column(sphere->latitude) || !is_column(sphere->longitude) ||
                 sphere->latitude == sphere->longitude)) {
    throw InvalidArgument("latitude and longitude must be two of the columns");
  }
  if (!std::ranges::all_of(offset, [](double x) { return std::isfinite(x); }) ||
      !std::ranges::all_of(scale, [](double x) { return std::isfinite(x) && x > 0; })) {
    throw InvalidArgument("offsets and scales must be finite, and scales above 0");
  }
}

}  // namespace shoal
