#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <shoal/density_peaks.hpp>
#include <shoal/errors.hpp>

#include "centres.hpp"
#include "decision_graph.hpp"
#include "default_rule.hpp"
#include "duplicates.hpp"
#include "outliers.hpp"
#include "workspace.hpp"

namespace shoal {
namespace detail {
namespace {

/// Numbers the clusters by falling peak density.
void label(const ExecutionSpace& exec, const Landscape& land, DensityPeaks& peaks) {
  int* const cluster = peaks.cluster.data();
  int* const centres = peaks.centres.data();
  const Forest forest = land.forest;
  const int clusters = list_centres(exec, forest, land.counters);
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
  for_each_light_step(
      "shoal::peaks::label", exec, forest.count, KOKKOS_LAMBDA(int i) {
        if (!forest.is_centre(i)) cluster[i] = cluster[forest.parent[i]];
      });
  peaks.centres = Kokkos::subview(peaks.centres, std::pair(0, clusters));
}

/// Makes each group a tree of the forest, with its densest point as the root.
void plant(const ExecutionSpace& exec, const Landscape& land, const std::vector<Group>& groups) {
  const std::vector<double> density = download(exec, land.graph.density, land.points.count);
  std::vector<int> parent(land.points.count);
  for (const Group& group : groups) {
    const int peak = std::ranges::max(group, {}, [&](int i) { return std::pair(density[i], -i); });
    for (const int i : group) parent[i] = peak;
  }
  from_vector(exec, Vector<int>(land.forest.parent, parent.size()), parent);
}

void cluster_by_paper(const ExecutionSpace& exec, const Landscape& land,
                      const PeaksOptions& options, DensityPeaks& peaks) {
  if (options.clusters) {
    choose_by_count(exec, land, *options.clusters);
  } else {
    choose_by_thresholds(exec, land, options.min_density.value_or(0),
                         options.min_distance.value_or(land.graph.cutoff));
  }
  label(exec, land, peaks);
  flag_sparse(exec, land, peaks.outlier.data(), peaks.reach.data());
  flag_halo(exec, land, peaks.outlier.data());
}

void cluster_by_valleys(const ExecutionSpace& exec, const Landscape& land, const Sample& sample,
                        const PeaksOptions& options, DensityPeaks& peaks) {
  Partition partition = part_by_valleys(exec, land, sample, options);
  plant(exec, land, partition.groups);
  label(exec, land, peaks);
  flag_sparse(exec, land, peaks.outlier.data(), peaks.reach.data());
  const std::vector<int> cluster = to_vector(exec, peaks.cluster);
  peaks.tree = std::move(partition.tree);
  for (const Group& group : partition.groups) peaks.tree.clusters.push_back(cluster[group.front()]);
}

}  // namespace

template <class T>
DensityPeaks density_peaks(const ExecutionSpace& exec, Points<T> points, const PointMasses& masses,
                           const PeaksOptions& options) {
  const Kokkos::Profiling::ScopedRegion region("shoal::density_peaks");
  options.validate();
  const Workspace workspace(exec, points, masses, options);
  const Landscape& land = workspace.landscape();
  DensityPeaks peaks = workspace.result();
  fill_decision_graph(exec, land);

  const Duplicates duplicates(exec, land);
  const int distinct = duplicates.distinct_count();
  if (distinct < options.clusters.value_or(1)) {
    throw DataError("cannot make " + std::to_string(*options.clusters) + " clusters from " +
                    std::to_string(distinct) + " distinct micro-cluster" +
                    (distinct == 1 ? "" : "s"));
  }
  if (distinct < land.points.count) {
    PeaksOptions same_cutoff = options;
    same_cutoff.cutoff = peaks.cutoff;
    duplicates.expand(shoal::density_peaks(exec, duplicates.distinct_points(), same_cutoff), peaks);
    return peaks;
  }

  const Sample sample = describe_sample(exec, land);
  if (options.paper_rule || options.min_density || options.min_distance) {
    cluster_by_paper(exec, land, options, peaks);
  } else {
    cluster_by_valleys(exec, land, sample, options, peaks);
  }
  exec.fence("shoal::density_peaks");
  return peaks;
}

template DensityPeaks density_peaks(const ExecutionSpace&, Points<float>, const PointMasses&,
                                    const PeaksOptions&);
template DensityPeaks density_peaks(const ExecutionSpace&, Points<double>, const PointMasses&,
                                    const PeaksOptions&);

}  // namespace detail

MacroClusters to_host(const ExecutionSpace& exec, const DensityPeaks& peaks) {
  return {peaks.cutoff,
          detail::to_vector(exec, peaks.density),
          detail::to_vector(exec, peaks.distance),
          detail::to_vector(exec, peaks.cluster),
          detail::to_vector(exec, peaks.outlier),
          detail::to_vector(exec, peaks.centres),
          detail::to_vector(exec, peaks.reach),
          peaks.tree};
}

}  // namespace shoal
