#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <shoal/density_peaks.hpp>
#include <shoal/detail/checks.hpp>

#include "centres.hpp"

namespace shoal {
namespace detail {
namespace {

/// The values, or `fallback` if there are none, as an array for folds. They must be at least
/// `least`.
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

void flag_outliers(const ExecutionSpace& exec, const DecisionGraph& graph, const Borders& borders,
                   const Forest& forest, const Vector<std::uint8_t>& outlier) {
  const int* const neighbour = borders.find(forest, Borders::Toward::any_cluster, graph.cutoff, 0);
  const auto border = zeros<Vector<double>>(exec, "shoal::peaks::border_density", forest.count);
  constexpr double lo = 0.1, hi = 0.25;
  run_solo(
      "shoal::peaks::flag_outliers", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        team.each(forest.count, [&](int i) {
          if (neighbour[i] < 0) return;
          SoloTeam::raise(border(forest.parent[i]),
                          (graph.density[i] + graph.density[neighbour[i]]) / 2);
        });
        team.each(forest.count, [&](int i) {
          const double peak = graph.density[forest.parent[i]];
          const double level = Kokkos::clamp(border(forest.parent[i]), lo * peak, hi * peak);
          outlier(i) = graph.density[i] < level ? 1 : 0;
        });
      });
  exec.fence("shoal::peaks::flag_outliers");
}

DensityPeaks find_peaks(const ExecutionSpace& exec, const WeightedPoints& points,
                        const PeaksOptions& options) {
  const int count = points.count;
  const auto density = column_array(exec, "shoal::peaks::density", count);
  const auto indices = allocate<Vector<int>>(exec, "shoal::peaks::indices", 3 * std::size_t(count));
  DensityPeaks peaks{0,
                     Kokkos::subview(density, std::pair(0, count)),
                     allocate<Vector<double>>(exec, "shoal::peaks::distance", count),
                     allocate<Vector<int>>(exec, "shoal::peaks::cluster", count),
                     allocate<Vector<std::uint8_t>>(exec, "shoal::peaks::outlier", count),
                     {}};
  const Forest forest{count, indices.data() + count, indices.data() + 2 * std::size_t(count)};

  peaks.cutoff =
      options.cutoff ? *options.cutoff : find_cutoff(exec, points, options.cutoff_quantile);
  const DecisionGraph graph{peaks.cutoff, density.data(), peaks.distance.data(), indices.data()};
  fill_decision_graph(exec, points, graph);
  const Borders borders(exec, points, graph);
  if (options.clusters) {
    choose_by_count(exec, graph, *options.clusters, forest);
  } else if (options.min_density || options.min_distance) {
    choose_by_thresholds(exec, graph, options.min_density.value_or(0),
                         options.min_distance.value_or(graph.cutoff), forest);
  } else {
    choose_by_valleys(exec, points, graph, borders, forest);
  }
  peaks.centres = label(exec, graph, forest, peaks.cluster);
  flag_outliers(exec, graph, borders, forest, peaks.outlier);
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
          detail::to_vector(exec, peaks.centres)};
}

}  // namespace shoal
