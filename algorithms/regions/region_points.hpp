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

/// Moves the rows to the device as they are, and frees them on the host.
[[nodiscard]] Matrix<double> move_to_device(const ExecutionSpace& exec, RowBlocks& rows);

/// Moves the table's coordinates to the device as points, and fits the result's scaling to them.
/// All shards call it.
[[nodiscard]] Matrix<double> scaled_points(const ExecutionSpace& exec,
                                           std::optional<Normalization> normalize,
                                           ObjectTable& table, RegionResult& result,
                                           const Diagnostics& diagnostics);

}  // namespace shoal::detail
