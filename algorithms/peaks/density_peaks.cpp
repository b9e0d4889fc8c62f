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
void label(const ExecutionSpace& exec, const PeaksData& data, DensityPeaks& peaks) {
  int* const cluster = peaks.cluster.data();
  int* const centres = peaks.centres.data();
  const Forest forest = data.forest;
  const int clusters = list_centres(exec, forest, data.counters);
  Kokkos::parallel_for(
      "shoal::peaks::rank_centres", range(exec, clusters), KOKKOS_LAMBDA(int c) {
        const int centre = forest.spare[c];
        int rank = 0;
        for (int other = 0; other < clusters; ++other) {
          rank += data.graph.is_denser(forest.spare[other], centre) ? 1 : 0;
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
void set_forest(const ExecutionSpace& exec, const PeaksData& data,
                const std::vector<Group>& groups) {
  const std::vector<double> density = download(exec, data.graph.density, data.points.count);
  std::vector<int> parent(data.points.count);
  for (const Group& group : groups) {
    const int peak = std::ranges::max(group, {}, [&](int i) { return std::pair(density[i], -i); });
    for (const int i : group) parent[i] = peak;
  }
  from_vector(exec, Vector<int>(data.forest.parent, parent.size()), parent);
}

void cluster_by_paper(const ExecutionSpace& exec, const PeaksData& data,
                      const PeaksOptions& options, DensityPeaks& peaks) {
  if (options.clusters) {
    choose_by_count(exec, data, *options.clusters);
  } else {
    choose_by_thresholds(exec, data, options.min_density.value_or(0),
                         options.min_distance.value_or(data.graph.cutoff));
  }
  label(exec, data, peaks);
  flag_sparse(exec, data, peaks.outlier.data(), peaks.reach.data());
  flag_halo(exec, data, peaks.outlier.data());
}

void cluster_by_valleys(const ExecutionSpace& exec, const PeaksData& data,
                        const SampleStatistics& sample, const PeaksOptions& options,
                        DensityPeaks& peaks) {
  Partition partition = part_by_valleys(exec, data, sample, options);
  set_forest(exec, data, partition.groups);
  label(exec, data, peaks);
  flag_sparse(exec, data, peaks.outlier.data(), peaks.reach.data());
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
  const PeaksData& data = workspace.data();
  DensityPeaks peaks = workspace.result();
  fill_decision_graph(exec, data);

  const Duplicates duplicates(exec, data);
  const int distinct = duplicates.distinct_count();
  if (distinct < options.clusters.value_or(1)) {
    throw DataError("cannot make " + std::to_string(*options.clusters) + " clusters from " +
                    std::to_string(distinct) + " distinct micro-cluster" +
                    (distinct == 1 ? "" : "s"));
  }
  if (distinct < data.points.count) {
    PeaksOptions same_cutoff = options;
    same_cutoff.cutoff = peaks.cutoff;
    duplicates.expand(shoal::density_peaks(exec, duplicates.distinct_points(), same_cutoff), peaks);
    return peaks;
  }

  const SampleStatistics sample = describe_sample(exec, data);
  if (options.paper_rule || options.min_density || options.min_distance) {
    cluster_by_paper(exec, data, options, peaks);
  } else {
    cluster_by_valleys(exec, data, sample, options, peaks);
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
