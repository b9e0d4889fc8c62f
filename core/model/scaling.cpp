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
  for (const Moments& values : moments) {
    const auto count = static_cast<double>(std::max<std::int64_t>(values.count, 1));
    all.push_back({values.max - values.min, std::sqrt(values.m2 / count)});
  }
  if (sphere) {
    Extent& x = all[sphere->longitude];
    Extent& y = all.back();
    Extent& z = all[sphere->latitude];
    x = y = z = {std::max({x.width, y.width, z.width}),
                 std::hypot(x.deviation, y.deviation, z.deviation) / std::numbers::sqrt2};
  }
  return all;
}

Scaling unscaled_for(std::span<const Moments> moments, std::optional<Sphere> sphere) {
  return Scaling::unscaled(static_cast<int>(moments.size()) - (sphere ? 1 : 0), sphere);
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

Scaling Scaling::fit(Normalization method, std::span<const Moments> moments,
                     std::optional<Sphere> sphere) {
  Scaling scaling = unscaled_for(moments, sphere);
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

std::optional<DominantColumn> dominant_column(std::span<const Moments> moments,
                                              std::optional<Sphere> sphere) {
  constexpr double dominant_ratio = 100;
  const int columns = unscaled_for(moments, sphere).columns();
  const std::vector<Extent> extent = extents(moments, sphere);
  std::vector<int> varying;
  for (int k = 0; k < columns; ++k) {
    if (extent[k].deviation > 0) varying.push_back(k);
  }
  if (columns < DominantColumn::least_columns || varying.empty()) return {};
  std::ranges::stable_sort(varying, {}, [&](int k) { return extent[k].deviation; });
  const double typical = extent[varying[(varying.size() - 1) / 2]].deviation;
  const double ratio = extent[varying.back()].deviation / typical;
  if (ratio < dominant_ratio) return {};
  return DominantColumn{varying.back(), ratio};
}

std::optional<std::string> dominance_message(std::span<const Moments> moments,
                                             std::optional<Sphere> sphere,
                                             const std::vector<Column>& columns,
                                             const std::string& among) {
  const auto dominant = dominant_column(moments, sphere);
  if (!dominant) return {};
  const std::string times =
      dominant->ratio < 1e15 ? grouped(std::llround(dominant->ratio)) : std::string("over 1e15");
  return column_title(columns[dominant->column]) + " has " + times + " times the typical spread" +
         among + ", and would decide the clusters alone: pass --normalize minmax, zscore or none";
}

}  // namespace shoal
