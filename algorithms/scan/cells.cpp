#include "cells.hpp"

#include <shoal/clever.hpp>
#include <shoal/object_sample.hpp>

#include "clever/starts.hpp"

namespace shoal::detail {
namespace {

using namespace climb;

/// There are fewer cells where sorting the objects into them would take long.
std::int64_t cells_for(const Objects& objects) {
  constexpr std::int64_t most = 2048;
  constexpr std::int64_t least = 256;
  constexpr std::int64_t terms = std::int64_t{1} << 32;
  const std::int64_t work = std::max(objects.shard.rows(), 8 * most) * objects.coordinates.dims;
  return std::clamp(terms / work, least, most);
}

}  // namespace

std::vector<int> least_of(std::span<const double> keys, int count) {
  std::vector<std::pair<double, int>> entries(keys.size());
  for (int i = 0; i < std::ssize(keys); ++i) entries[i] = {keys[i], i};
  std::ranges::nth_element(entries, entries.begin() + count - 1);
  std::sort(entries.begin(), entries.begin() + count);
  std::vector<int> positions(count);
  for (int i = 0; i < count; ++i) positions[i] = entries[i].second;
  return positions;
}

std::vector<double> distances_among(const ExecutionSpace& exec, const Objects& objects,
                                    const AnyMetric& metric, const Rows& rows) {
  const Matrix<double> points = points_at(exec, objects, rows);
  const Coordinates coordinates(as_points(points));
  const auto distances =
      allocate<Vector<double>>(exec, "shoal::scan::distances", rows.size() * rows.size());
  Kokkos::parallel_for("shoal::scan::distances", range(exec, distances.extent_int(0)),
                       DistancesTo<AnyMetric>{metric, coordinates, coordinates, distances.data()});
  return to_vector(exec, distances);
}

Cells::Cells(const ExecutionSpace& exec, const Objects& objects, const AnyMetric& metric) {
  const Rows even = spread_sample(objects.shard.rows(), cells_for(objects));
  const Rows drawn = first_at_random(even, std::ssize(even), {Random(0), 0});
  // The keys sort as distances do, and spare the arcsines of the globe. Its chords are Euclidean.
  const AnyMetric plain =
      metric.kind == AnyMetric::Kind::haversine ? AnyMetric(Euclidean{}) : metric;
  distances = distances_among(exec, objects, plain, drawn);
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    const auto earlier = std::span(distances).subspan(i * drawn.size(), i);
    if (std::ranges::count(earlier, 0) == 0) sites.push_back(drawn[i]);
  }
  if (sites.size() < drawn.size()) distances = distances_among(exec, objects, plain, sites);

  const Matrix<double> points = points_at(exec, objects, sites);
  const Vector<double> panel = panel_of(exec, Coordinates(as_points(points)));
  const auto labels = allocate<Vector<int>>(exec, "shoal::scan::cells", objects.coordinates.size);
  Kokkos::parallel_for(
      "shoal::scan::cells", range(exec, objects.coordinates.size),
      LabelPoints<AnyMetric>{
          metric, objects.coordinates, {size(), objects.coordinates.dims, panel.data()}, labels});
  of_object = to_vector(exec, labels);
}

std::vector<std::vector<int>> Cells::neighbours() const {
  constexpr int nearest = 6;
  std::vector<std::vector<int>> links(size());
  for (int cell = 0; cell < size(); ++cell) {
    for (const int other : least_of(distances_from(cell), std::min(nearest + 1, size()))) {
      if (other == cell || std::ranges::count(links[cell], other) > 0) continue;
      links[cell].push_back(other);
      links[other].push_back(cell);
    }
  }
  return links;
}

}  // namespace shoal::detail
