#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <shoal/density_peaks.hpp>

#include "centres.hpp"
#include "decision_graph.hpp"
#include "outliers.hpp"
#include "valleys.hpp"
#include "workspace.hpp"

namespace shoal {
namespace detail {
namespace {

/// Numbers the clusters by falling peak density, and returns how many there are.
int label(const ExecutionSpace& exec, const Landscape& land, int* cluster, int* centres) {
  const Forest forest = land.forest;
  const int clusters = list_centres(exec, forest, land.tally);
  Kokkos::parallel_for(
      "shoal::peaks::rank_centres", range(exec, clusters), KOKKOS_LAMBDA(int c) {
        const int centre = forest.spare[c];
        int rank = 0;
        for (int other = 0; other < clusters; ++other) {
          rank += land.graph.is_denser(forest.spare[other], centre) ? 1 : 0;
        }
        centres[rank] = centre;
        cluster[centre] = rank;
      });
  sweep(
      "shoal::peaks::label", exec, forest.count, KOKKOS_LAMBDA(int i) {
        if (!forest.is_centre(i)) cluster[i] = cluster[forest.parent[i]];
      });
  return clusters;
}

/// Returns whether it took the paper's rule.
bool choose_centres(const ExecutionSpace& exec, const Landscape& land,
                    const PeaksOptions& options) {
  if (options.min_density || options.min_distance) {
    choose_by_thresholds(exec, land, options.min_density.value_or(0),
                         options.min_distance.value_or(land.graph.cutoff));
    return true;
  }
  if (!options.clusters) {
    part_by_valleys(exec, land, options.resolution);
    return false;
  }
  if (!options.paper_rule && part_into(exec, land, *options.clusters)) return false;
  choose_by_count(exec, land, *options.clusters);
  return true;
}

}  // namespace

template <class T>
DensityPeaks density_peaks(const ExecutionSpace& exec, Points<T> points,
                           const Vector<const double>& weights, const Vector<const double>& radii,
                           const PeaksOptions& options) {
  const Kokkos::Profiling::ScopedRegion region("shoal::density_peaks");
  options.validate();
  const Workspace workspace(exec, points, weights, radii, options);
  const Landscape& land = workspace.landscape();
  DensityPeaks peaks = workspace.result();

  fill_decision_graph(exec, land);
  estimate_levels(exec, land.points, land.near);
  const bool by_paper = choose_centres(exec, land, options);
  const int clusters = label(exec, land, peaks.cluster.data(), peaks.centres.data());
  peaks.centres = Kokkos::subview(peaks.centres, std::pair(0, clusters));
  flag_sparse(exec, land, peaks.outlier.data(), peaks.reach.data());
  if (by_paper) flag_halo(exec, land, peaks.outlier.data());
  exec.fence("shoal::density_peaks");
  return peaks;
}

template DensityPeaks density_peaks(const ExecutionSpace&, Points<float>,
                                    const Vector<const double>&, const Vector<const double>&,
                                    const PeaksOptions&);
template DensityPeaks density_peaks(const ExecutionSpace&, Points<double>,
                                    const Vector<const double>&, const Vector<const double>&,
                                    const PeaksOptions&);

}  // namespace detail

MacroClusters to_host(const ExecutionSpace& exec, const DensityPeaks& peaks) {
  return {peaks.cutoff,
          detail::to_vector(exec, peaks.density),
          detail::to_vector(exec, peaks.distance),
          detail::to_vector(exec, peaks.cluster),
          detail::to_vector(exec, peaks.outlier),
          detail::to_vector(exec, peaks.centres),
          detail::to_vector(exec, peaks.reach)};
}

}  // namespace shoal
