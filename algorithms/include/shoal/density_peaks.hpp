#pragma once

#include <shoal/macro_clusters.hpp>
#include <shoal/stream.hpp>
#include <shoal/views.hpp>

namespace shoal {

/// The result of density peaks on the device; the fields are those of MacroClusters.
struct DensityPeaks {
  double cutoff = 0;
  Vector<double> density;
  Vector<double> distance;
  Vector<int> cluster;
  Vector<std::uint8_t> outlier;
  Vector<int> centres;
  Vector<double> reach;
};

namespace detail {
/// Empty weights are all one, and empty radii all zero.
template <class T>
DensityPeaks density_peaks(const ExecutionSpace& exec, Points<T> points,
                           const Vector<const double>& weights, const Vector<const double>& radii,
                           const PeaksOptions& options);
}  // namespace detail

/// PaStream's offline phase: groups micro-clusters into clusters of any shape, in O(q d) memory.
/// Throws DataError if there are none, or fewer distinct ones than options.clusters.
inline DensityPeaks density_peaks(const ExecutionSpace& exec, const MicroClusters& micro_clusters,
                                  const PeaksOptions& options = {}) {
  return detail::density_peaks(exec, as_points(micro_clusters.centroids), micro_clusters.weights,
                               micro_clusters.radii, options);
}

/// The same for plain points, each of weight one.
template <PointView V>
DensityPeaks density_peaks(const ExecutionSpace& exec, const V& points,
                           const PeaksOptions& options = {}) {
  return detail::density_peaks(exec, as_points(points), {}, {}, options);
}

MacroClusters to_host(const ExecutionSpace& exec, const DensityPeaks& peaks);

}  // namespace shoal
