#include <algorithm>
#include <limits>
#include <shoal/object_table.hpp>

namespace shoal {
namespace {

using Interval = std::pair<double, double>;

/// Returns the values that are not wild, by a sample of them.
Interval tame_interval(std::vector<double> sample) {
  constexpr double most_widths = 50;
  std::ranges::sort(sample);
  const std::size_t tail = sample.size() / 100;
  const double low = sample[tail];
  const double high = sample[sample.size() - 1 - tail];
  if (low == high) return {-INFINITY, INFINITY};
  return {low - most_widths * (high - low), high + most_widths * (high - low)};
}

/// Returns the least and the greatest value(row) within `tame`, over all shards.
Interval extent_of(const ObjectTable& table, Interval tame, const auto& value) {
  Interval extent(std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest());
  for (std::int64_t i = 0; i < table.coordinates.rows; ++i) {
    const double own = value(table.coordinates.row(i));
    if (own >= tame.first && own <= tame.second)
      extent = {std::min(extent.first, own), std::max(extent.second, own)};
  }
  return {table.rows.shards.min_of(extent.first), table.rows.shards.max_of(extent.second)};
}

}  // namespace

Footprint ObjectTable::footprint(const ObjectSample& sample, std::optional<Sphere> sphere) const {
  if (coordinates.columns != 2) return {};
  constexpr int side = Footprint::side;
  Footprint grid;
  if (const auto named = sphere ? sphere : find_sphere(coordinate_columns, {}, {}))
    grid.axes = {named->longitude, named->latitude};
  // On the globe, the longitudes run for 360 degrees from here.
  double west = -180;
  const auto along = [&](int axis) {
    return [&, axis](std::span<const double> row) {
      const double value = row[grid.axes[axis]];
      return sphere && axis == 0 ? value - 360 * std::floor((value - west) / 360) : value;
    };
  };
  if (sphere) {
    const auto width_from = [&](double start) {
      west = start;
      const auto [low, high] = extent_of(*this, {-INFINITY, INFINITY}, along(0));
      return high - low;
    };
    constexpr double widest_across_the_date_line = 270;
    const double usual = width_from(-180);
    west = width_from(0) < std::min(usual - 1, widest_across_the_date_line) ? 0 : -180;
  }
  for (int axis = 0; axis < 2; ++axis) {
    std::vector<double> values;
    for (std::size_t i = 0; i < sample.coordinates.size(); i += 2)
      values.push_back(along(axis)(std::span(sample.coordinates).subspan(i, 2)));
    const auto [low, high] = extent_of(
        *this, sphere ? Interval(-INFINITY, INFINITY) : tame_interval(values), along(axis));
    const double width = high > low ? high - low : std::max(std::abs(low) / 1000, 1e-3);
    grid.origin[axis] = (low + high - width) / 2;
    grid.step[axis] = width / side;
  }
  grid.occupied.resize(std::size_t{side} * side);
  for (std::int64_t i = 0; i < coordinates.rows; ++i) {
    const auto cell = [&](int axis) {
      return (along(axis)(coordinates.row(i)) - grid.origin[axis]) / grid.step[axis];
    };
    const double x = cell(0);
    const double y = cell(1);
    if (std::min(x, y) <= -1 || std::max(x, y) >= side + 1) continue;
    grid.occupied[std::min(static_cast<int>(y), side - 1) * side +
                  std::min(static_cast<int>(x), side - 1)] = 1;
  }
  rows.shards.max(grid.occupied);
  return grid;
}

}  // namespace shoal
