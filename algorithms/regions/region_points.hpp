#pragma once

// The way from the coordinates of objects to the points that CLEVER's metric takes.

#include <shoal/metrics.hpp>
#include <shoal/object_table.hpp>
#include <shoal/region_result.hpp>

#include "scaling/point_loader.hpp"

namespace shoal::detail {

/// Returns use(metric) with the type of the metric that the result names.
template <class Use>
auto with_named_metric(const RegionResult& result, const Use& use) {
  result.require_named_metric();
  switch (result.metric) {
    case MetricKind::manhattan:
      return use(Manhattan{});
    case MetricKind::haversine:
      // Among other columns, or under a scaling, a place has become a Euclidean unit vector.
      if (result.on_globe()) return use(Haversine{});
      break;
    case MetricKind::cosine:  // the points are unit vectors
    case MetricKind::euclidean:
    case MetricKind::given:
    case MetricKind::custom:
      break;
  }
  return use(Euclidean{});
}

/// Turns rows of coordinates into points under a result's scaling. Plain places stay in degrees,
/// with the latitude first, as Haversine takes them.
class RegionPointLoader {
 public:
  RegionPointLoader(const ExecutionSpace& exec, const RegionResult& result);

  /// Kernels that are queued before the next call may read the result.
  [[nodiscard]] Points<double> operator()(std::span<const double> rows);

 private:
  bool swaps_;
  std::vector<double> swapped_;
  PointLoader load_;
};

/// Does as RowMap::collect() does for objects in any order, with fetch(its index on its rank).
template <class T, class Fetch>
std::vector<T> collect_in_any_order(const RowMap& rows, const std::vector<std::int64_t>& objects,
                                    std::size_t width, const Fetch& fetch) {
  std::vector<std::int64_t> rising = objects;
  std::ranges::sort(rising);
  const std::vector<T> found =
      rows.collect<T>(rising, width, [&](std::int64_t own, auto&&...) { return fetch(own); });
  std::vector<T> numbers;
  for (const std::int64_t object : objects) {
    const auto first =
        found.begin() + (std::ranges::lower_bound(rising, object) - rising.begin()) * width;
    numbers.insert(numbers.end(), first, first + width);
  }
  return numbers;
}

/// Returns the points of these objects, on every shard. There are none if distances were given.
[[nodiscard]] std::vector<double> points_of(const ExecutionSpace& exec,
                                            const Matrix<double>& points,
                                            const RegionResult& result,
                                            const std::vector<std::int64_t>& objects);

/// Moves the rows to the device as they are, and frees them on the host.
[[nodiscard]] Matrix<double> move_to_device(const ExecutionSpace& exec, RowBlocks& rows);

/// Moves the table's coordinates to the device as points, and fits the result's scaling to them.
/// All shards call it.
[[nodiscard]] Matrix<double> scaled_points(const ExecutionSpace& exec,
                                           std::optional<Normalization> normalize,
                                           ObjectTable& table, RegionResult& result,
                                           const Diagnostics& diagnostics);

}  // namespace shoal::detail
