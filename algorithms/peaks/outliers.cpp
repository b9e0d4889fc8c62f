#include "outliers.hpp"

namespace shoal::detail {
namespace {

/// For each point, the greatest density within d_c of it in another cluster.
struct BorderJob : AllPairs {
  struct State {
    Pack<double> densest;
    std::int64_t centre;
  };

  DecisionGraph graph;
  const std::int64_t* centre;
  double* border;  ///< by centre: the greatest mean density of such a pair

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION State start(std::int64_t i) const {
    return {splat(0.0), centre[i]};
  }
  KOKKOS_FORCEINLINE_FUNCTION void fold(State& state, int column, Pack<double> squared) const {
    const Pack<double> near =
        squared <= graph.cutoff * graph.cutoff ? load<double>(graph.density + column) : splat(0.0);
    state.densest = Greater{}(
        load<std::int64_t>(centre + column) != state.centre ? near : splat(0.0), state.densest);
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Worker& worker, std::int64_t i,
                                          const State& state) const {
    const auto densest = worker.max<double>(state.densest);
    if (densest > 0 && worker.leads()) {
      Kokkos::atomic_max(border + state.centre, (densest + graph.density[i]) / 2);
    }
  }
};

}  // namespace

/// A bell-shaped cluster's own levels vary widely, and an evenly filled one's hardly at all. So
/// the limit is set by how far the denser half of a cluster rises above its mean, which the
/// strays below do not disturb.
void flag_sparse(const ExecutionSpace& exec, const Landscape& land, std::uint8_t* outlier,
                 double* reach) {
  constexpr double margin = 0.2;
  constexpr double rises = 2.5;
  constexpr double reach_in_spreads = 3;
  const int count = land.points.count;
  const ClusterMeans means = land.means;
  const int* const centre = land.forest.parent;
  const double* const weight = land.points.weight;
  const double* const level = land.near.fine_level;
  double* const above_mean = land.point_values;
  const auto clear = KOKKOS_LAMBDA(int i) { means.clear(i); };

  sweep("shoal::peaks::clear_means", exec, count, clear);
  sweep(
      "shoal::peaks::mean_level", exec, count,
      KOKKOS_LAMBDA(int i) { means.add(centre[i], weight[i], level[i] - level[centre[i]]); });
  sweep(
      "shoal::peaks::above_mean", exec, count, KOKKOS_LAMBDA(int i) {
        above_mean[i] = level[i] - level[centre[i]] - means.mean_of(centre[i]);
      });
  sweep("shoal::peaks::clear_means", exec, count, clear);
  sweep(
      "shoal::peaks::mean_rise", exec, count, KOKKOS_LAMBDA(int i) {
        if (above_mean[i] > 0) means.add(centre[i], weight[i], above_mean[i]);
      });
  sweep(
      "shoal::peaks::flag_sparse", exec, count, KOKKOS_LAMBDA(int i) {
        outlier[i] = above_mean[i] < -margin - rises * means.mean_of(centre[i]);
        reach[i] = reach_in_spreads * Kokkos::max(land.near.scale[i], land.points.radius[i]);
      });
}

void flag_halo(const ExecutionSpace& exec, const Landscape& land, std::uint8_t* outlier) {
  const int count = land.points.count;
  double* const border = land.point_values;
  std::int64_t* const centre = land.point_keys;
  sweep(
      "shoal::peaks::widen_centres", exec, Panel<double>::padded(count), KOKKOS_LAMBDA(int i) {
        centre[i] = i < count ? land.forest.parent[i] : 0;
        border[i] = 0;
      });
  fold_all_pairs("shoal::peaks::borders", exec,
                 BorderJob{{{}, land.points}, land.graph, centre, border});
  sweep(
      "shoal::peaks::flag_halo", exec, count, KOKKOS_LAMBDA(int i) {
        if (land.graph.density[i] < border[centre[i]]) outlier[i] = 1;
      });
}

}  // namespace shoal::detail
