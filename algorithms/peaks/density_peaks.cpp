#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <shoal/density_peaks.hpp>
#include <shoal/detail/checks.hpp>

#include "centres.hpp"
#include "outliers.hpp"

namespace shoal {
namespace detail {
namespace {

/// The values as an array for folds. They must be at least `least`, which also stands in for each
/// if there are none.
Vector<double> checked_columns(const ExecutionSpace& exec, const char* name,
                               const Vector<const double>& values, int count, double least) {
  if (values.size() != 0) require_length(name, values.size(), count);
  const Vector<double> padded = column_array(exec, std::string("shoal::peaks::") + name, count);
  int faults = 0;
  Kokkos::parallel_reduce(
      "shoal::peaks::copy_columns", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, int& bad) {
        padded(i) = values.size() == 0 ? least : values(i);
        bad += padded(i) >= least && padded(i) < 1e150 ? 0 : 1;
      },
      faults);
  if (faults > 0) throw DataError(std::string("some ") + name + " are too small, or not finite");
  return padded;
}

/// Numbers the clusters by falling peak density, and returns their centres.
Vector<int> label(const ExecutionSpace& exec, const DecisionGraph& graph, const Forest& forest,
                  const Vector<int>& cluster) {
  int clusters = 0;
  Kokkos::parallel_scan(
      "shoal::peaks::list_centres", range(exec, forest.count),
      KOKKOS_LAMBDA(std::int64_t i, int& position, bool last_pass) {
        if (forest.parent[i] != i) return;
        if (last_pass) forest.spare[position] = static_cast<int>(i);
        ++position;
      },
      clusters);
  const auto centres = allocate<Vector<int>>(exec, "shoal::peaks::centres", clusters);
  Kokkos::parallel_for(
      "shoal::peaks::rank_centres", range(exec, clusters), KOKKOS_LAMBDA(std::int64_t c) {
        const int centre = forest.spare[c];
        int rank = 0;
        for (int other = 0; other < clusters; ++other) {
          rank += graph.is_denser(forest.spare[other], centre) ? 1 : 0;
        }
        centres(rank) = centre;
        cluster(centre) = rank;
      });
  Kokkos::parallel_for(
      "shoal::peaks::label", range(exec, forest.count), KOKKOS_LAMBDA(std::int64_t i) {
        if (forest.parent[i] != i) cluster(i) = cluster(forest.parent[i]);
      });
  return centres;
}

/// Returns whether it took the paper's rule.
bool choose_centres(const ExecutionSpace& exec, const Landscape& land,
                    const PeaksOptions& options) {
  if (options.min_density || options.min_distance) {
    choose_by_thresholds(exec, land.graph, options.min_density.value_or(0),
                         options.min_distance.value_or(land.graph.cutoff), land.forest);
    return true;
  }
  if (!options.clusters) {
    part_by_valleys(exec, land, options.resolution);
    return false;
  }
  if (!options.paper_rule && part_into(exec, land, *options.clusters)) return false;
  choose_by_count(exec, land.graph, *options.clusters, land.forest);
  return true;
}

double count_rows(const ExecutionSpace& exec, const WeightedPoints& points) {
  const Mailbox<double> total("shoal::peaks::rows");
  double* const result = total.slot();
  run_solo(
      "shoal::peaks::count_rows", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const auto rows = team.sum<double>(points.count, [&](int i) { return points.weight[i]; });
        if (team.leads()) *result = rows;
      });
  const double rows = total.await(exec);
  if (rows > 0x1p62) throw DataError("the weights add up to over 2^62");
  return rows;
}

DensityPeaks find_peaks(const ExecutionSpace& exec, const WeightedPoints& points,
                        const PeaksOptions& options) {
  const int count = points.count;
  const auto density = column_array(exec, "shoal::peaks::density", count);
  const auto indices = allocate<Matrix<int>>(exec, "shoal::peaks::indices", 4, count);
  const auto sums = allocate<Matrix<std::int64_t>>(exec, "shoal::peaks::sums", 2, count);
  const ClusterMeans means{points.weight, count_rows(exec, points), row_of(indices, 3),
                           row_of(sums, 0), row_of(sums, 1)};
  DensityPeaks peaks{
      .cutoff =
          options.cutoff ? *options.cutoff : find_cutoff(exec, points, options.cutoff_quantile),
      .density = Kokkos::subview(density, std::pair(0, count)),
      .distance = allocate<Vector<double>>(exec, "shoal::peaks::distance", count),
      .cluster = allocate<Vector<int>>(exec, "shoal::peaks::cluster", count),
      .outlier = allocate<Vector<std::uint8_t>>(exec, "shoal::peaks::outlier", count),
      .reach = allocate<Vector<double>>(exec, "shoal::peaks::reach", count)};

  const DecisionGraph graph{peaks.cutoff, density.data(), peaks.distance.data(),
                            row_of(indices, 0)};
  fill_decision_graph(exec, points, graph);
  const NeighbourhoodStorage near(exec, points);
  const Landscape land{
      points, graph, near.view(), means, {count, row_of(indices, 1), row_of(indices, 2)}};
  const bool by_paper = choose_centres(exec, land, options);
  peaks.centres = label(exec, graph, land.forest, peaks.cluster);
  flag_sparse(exec, land, peaks.outlier.data(), peaks.reach.data());
  if (by_paper) flag_halo(exec, land, peaks.outlier.data());
  exec.fence("shoal::density_peaks");
  return peaks;
}

}  // namespace

template <class T>
DensityPeaks density_peaks(const ExecutionSpace& exec, Points<T> points,
                           const Vector<const double>& weights, const Vector<const double>& radii,
                           const PeaksOptions& options) {
  const Kokkos::Profiling::ScopedRegion region("shoal::density_peaks");
  options.validate();
  require_usable(exec, points, "point");
  const auto count = static_cast<int>(points.size);
  const Vector<double> weight = checked_columns(exec, "weights", weights, count, 1);
  const Vector<double> radius = checked_columns(exec, "radii", radii, count, 0);
  const PaddedStorage rows(exec, "shoal::peaks::rows", points);
  const PanelStorage<double> panel(exec, "shoal::peaks::panel", count, points.dims);
  panel.fill(exec, count, points);
  return find_peaks(exec, {count, rows.rows(), panel.panel(), weight.data(), radius.data()},
                    options);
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
