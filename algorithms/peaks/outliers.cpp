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
  run_solo(
      "shoal::peaks::flag_sparse", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const Forest& forest = land.forest;
        const double* const level = land.near.fine_level;
        double* const above_mean = reach;
        const auto above_centre = [&](int i) { return level[i] - level[forest.parent[i]]; };
        land.means.take(
            team, forest, [](int) { return true; }, above_centre);
        team.each(forest.count, [&](int i) {
          above_mean[i] = above_centre(i) - land.means.mean_of(forest.parent[i]);
        });
        land.means.take(
            team, forest, [&](int i) { return above_mean[i] > 0; },
            [&](int i) { return above_mean[i]; });
        team.each(forest.count, [&](int i) {
          outlier[i] = above_mean[i] < -margin - rises * land.means.mean_of(forest.parent[i]);
          reach[i] = reach_in_spreads * Kokkos::max(land.near.scale[i], land.points.radius[i]);
        });
      });
}

void flag_halo(const ExecutionSpace& exec, const Landscape& land, std::uint8_t* outlier) {
  const int count = land.points.count;
  const auto border = column_array(exec, "shoal::peaks::border_density", count);
  const auto centre = zeros<Vector<std::int64_t>>(exec, "shoal::peaks::centre", border.size());
  Kokkos::parallel_for(
      "shoal::peaks::widen_centres", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i) { centre(i) = land.forest.parent[i]; });
  fold_all_pairs("shoal::peaks::borders", exec,
                 BorderJob{{{}, land.points}, land.graph, centre.data(), border.data()});
  Kokkos::parallel_for(
      "shoal::peaks::flag_halo", range(exec, count), KOKKOS_LAMBDA(std::int64_t i) {
        if (land.graph.density[i] < border(centre(i))) outlier[i] = 1;
      });
  exec.fence("shoal::peaks::flag_halo");
}

}  // namespace shoal::detail
