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

/// Sets each point's level of density and its reach, from the nearest points of its own cluster.
void measure_surroundings(const ExecutionSpace& exec, const Landscape& land, double* level,
                          double* reach) {
  constexpr double reach_in_deviations = 3;
  const WeightedPoints points = land.points;
  const Neighbourhoods near = land.near;
  const int* const centre = land.forest.parent;
  Kokkos::parallel_for(
      "shoal::peaks::surroundings", range(exec, points.count), KOKKOS_LAMBDA(int i) {
        Ball ball;
        ball.add(points, i, 0);
        for (int rank = 0; rank < near.in_ball(points.count); ++rank) {
          const int j = near.neighbour(i, rank);
          if (centre[j] == centre[i]) ball.add(points, j, near.squared_gap(i, rank));
        }
        // Equal rows have no spread of their own, so they share out the gap to the nearest point.
        if (near.size > 0) {
          const double observations = points.observations[i];
          const double least = near.squared_gap(i, 0) / (4 * observations * observations);
          ball.squares = Kokkos::max(ball.squares, ball.rows * least);
        }
        level[i] = ball.level(points.rows.dims);
        reach[i] =
            reach_in_deviations * Kokkos::max(Kokkos::sqrt(ball.variance()), points.radius[i]);
      });
}

/// How far below its cluster's mean level a point is an outlier. `rise` is how far the denser part
/// of the cluster lies above that mean, which is 0.58 in a bell in the plane, and half of that in
/// an evenly filled shape. The limit leaves under 2% of a bell, and finds noise beside the shape.
KOKKOS_FUNCTION double sparse_depth(double rise, int dims) {
  constexpr double least = 0.85;  // the edge of an evenly filled shape has half its density
  constexpr double most = 3.9;    // below the denser part: 2% of its density
  constexpr double per_squared_rise = 10;
  const double of_bell = per_squared_rise * rise * rise * (dims == 1 ? 2 : 1);
  return Kokkos::max(Kokkos::min(of_bell, most - rise), least);
}

}  // namespace

void flag_sparse(const ExecutionSpace& exec, const Landscape& land, std::uint8_t* outlier,
                 double* reach) {
  const int count = land.points.count;
  const ClusterMeans means = land.means;
  const int* const centre = land.forest.parent;
  const double* const weight = land.points.weight;
  double* const level = land.near.level;
  double* const above_mean = land.point_values;
  const auto clear = KOKKOS_LAMBDA(int i) { means.clear(i); };

  measure_surroundings(exec, land, level, reach);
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
        outlier[i] = above_mean[i] < -sparse_depth(means.mean_of(centre[i]), land.points.rows.dims);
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
