#pragma once

// This header declares density peaks clustering, which is PaStream's offline phase.

#include <shoal/macro_clusters.hpp>
#include <shoal/stream.hpp>
#include <shoal/views.hpp>

namespace shoal {

/// Holds the result of density peaks on the device. The fields mean the same as in MacroClusters.
struct DensityPeaks {
  double cutoff = 0;
  Vector<double> density;
  Vector<double> distance;
  Vector<int> cluster;
  Vector<std::uint8_t> outlier;
  Vector<int> centres;
  Vector<double> reach;
  ClusterTree tree;  ///< on the host
};

namespace detail {
/// Describes the rows that each point stands for. If `weights` is empty, every weight is one.
/// Without variances, the radii are shared evenly among the coordinates, and without either the
/// points have no extent.
struct PointMasses {
  Vector<const double> weights;
  Vector<const double> radii;
  Matrix<const double> variances;
};

template <class T>
DensityPeaks density_peaks(const ExecutionSpace& exec, Points<T> points, const PointMasses& masses,
                           const PeaksOptions& options);
}  // namespace detail

/// Groups micro-clusters into clusters of any shape, in O(q d) memory for q micro-clusters of d
/// dimensions. Throws DataError if there are none, or fewer distinct ones than options.clusters.
DensityPeaks density_peaks(const ExecutionSpace& exec, const MicroClusters& micro_clusters,
                           const PeaksOptions& options = {});

/// Clusters plain points in the same way, giving each a weight of one.
template <PointView V>
DensityPeaks density_peaks(const ExecutionSpace& exec, const V& points,
                           const PeaksOptions& options = {}) {
  return detail::density_peaks(exec, as_points(points), {}, options);
}

MacroClusters to_host(const ExecutionSpace& exec, const DensityPeaks& peaks);

}  // namespace shoal
