#include "outliers.hpp"

namespace shoal::detail {
namespace {

/// Finds the density of each cluster's border, from the densest point of another cluster within d_c
/// of each of its points.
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
void measure_surroundings(const ExecutionSpace& exec, const PeaksData& data, double* level,
                          double* reach) {
  constexpr double reach_in_deviations = 3;
  const WeightedPoints points = data.points;
  const Neighbourhoods near = data.near;
  const int* const centre = data.forest.parent;
  Kokkos::parallel_for(
      "shoal::peaks::surroundings", range(exec, points.count), KOKKOS_LAMBDA(int i) {
        Ball ball;
        ball.add(points, i, 0);
        const int in_ball = near.in_ball(points.count);
        for (int rank = 0; rank < in_ball; ++rank) {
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

/// Returns how far below its cluster's mean level a point must lie to be an outlier. `rise` is how
/// far the denser part of the cluster lies above that mean. It is 0.58 for a Gaussian in the plane,
/// and half of that for an evenly filled shape. The limit flags under 2% of a Gaussian, and still
/// finds the noise beside a shape.
KOKKOS_FUNCTION double sparse_depth(double rise, int dims) {
  constexpr double least = 0.85;  // the edge of an evenly filled shape has half its density
  constexpr double per_squared_rise = 10;
  const double of_bell = per_squared_rise * rise * rise * (dims == 1 ? 2 : 1);
  return Kokkos::max(of_bell, least);
}

/// Sets mean[i] to the mean of value(j) over the rows of point i's cluster. Values that are NaN are
/// left out.
template <class Value>
void average_by_cluster(const ExecutionSpace& exec, const PeaksData& data, double* mean,
                        const Value& value) {
  const ClusterMeans means = data.means;
  const int* const centre = data.forest.parent;
  const double* const weight = data.points.weight;
  const int count = data.points.count;
  for_each_light_step(
      "shoal::peaks::clear_means", exec, count, KOKKOS_LAMBDA(int i) { means.clear(i); });
  for_each_light_step(
      "shoal::peaks::add_to_means", exec, count, KOKKOS_LAMBDA(int i) {
        if (const double own = value(i); !Kokkos::isnan(own)) means.add(centre[i], weight[i], own);
      });
  for_each_light_step(
      "shoal::peaks::read_means", exec, count,
      KOKKOS_LAMBDA(int i) { mean[i] = means.mean_of(centre[i]); });
}

}  // namespace

void flag_sparse(const ExecutionSpace& exec, const PeaksData& data, std::uint8_t* outlier,
                 double* reach) {
  // Much noise drags a cluster's mean level down, until the cluster looks like a Gaussian. But
  // noise forms a floor far below the cluster's denser part, with few rows in the band of levels
  // just above it. Even a heavy tail has about as many rows in that band as below it.
  constexpr double band_depth = 1.5;
  constexpr double floor_depth = 2.5;
  constexpr double least_floor_to_band = 2;
  constexpr double most_floor_share = 0.3;
  constexpr double few_rows = 10;
  constexpr double skip = Kokkos::Experimental::quiet_NaN_v<double>;

  const int count = data.points.count;
  const int* const centre = data.forest.parent;
  const auto arrays = allocate<Matrix<double>>(exec, "shoal::peaks::outliers", 5, count);
  double* const level = row_of(arrays, 0);
  double* const mean = row_of(arrays, 1);
  double* const rise = row_of(arrays, 2);
  double* const band_share = row_of(arrays, 3);
  double* const floor_share = row_of(arrays, 4);
  const auto height = KOKKOS_LAMBDA(int i) { return level[i] - level[centre[i]] - mean[i]; };

  measure_surroundings(exec, data, level, reach);
  average_by_cluster(
      exec, data, mean, KOKKOS_LAMBDA(int i) { return level[i] - level[centre[i]]; });
  average_by_cluster(
      exec, data, rise, KOKKOS_LAMBDA(int i) { return height(i) > 0 ? height(i) : skip; });
  average_by_cluster(
      exec, data, floor_share,
      KOKKOS_LAMBDA(int i) { return rise[i] - height(i) > floor_depth ? 1.0 : 0.0; });
  average_by_cluster(
      exec, data, band_share, KOKKOS_LAMBDA(int i) {
        const double depth = rise[i] - height(i);
        return depth > band_depth && depth <= floor_depth ? 1.0 : 0.0;
      });
  const int dims = data.points.rows.dims;
  const std::int64_t* const rows = data.means.rows;
  for_each_light_step(
      "shoal::peaks::flag_sparse", exec, count, KOKKOS_LAMBDA(int i) {
        const bool minor = floor_share[i] < most_floor_share ||
                           floor_share[i] * double(rows[centre[i]]) < few_rows;
        const bool has_floor = minor && floor_share[i] > least_floor_to_band * band_share[i];
        outlier[i] = -height(i) > sparse_depth(rise[i], dims) ||
                     (has_floor && rise[i] - height(i) > floor_depth);
      });
  exec.fence("shoal::peaks::flag_sparse");
}

void flag_halo(const ExecutionSpace& exec, const PeaksData& data, std::uint8_t* outlier) {
  const int count = data.points.count;
  double* const border = data.point_values;
  std::int64_t* const centre = data.point_keys;
  for_each_light_step(
      "shoal::peaks::widen_centres", exec, Panel<double>::padded(count), KOKKOS_LAMBDA(int i) {
        centre[i] = i < count ? data.forest.parent[i] : 0;
        border[i] = 0;
      });
  fold_all_pairs("shoal::peaks::borders", exec,
                 BorderJob{{{}, data.points}, data.graph, centre, border});
  for_each_light_step(
      "shoal::peaks::flag_halo", exec, count, KOKKOS_LAMBDA(int i) {
        if (data.graph.density[i] < border[centre[i]]) outlier[i] = 1;
      });
}

}  // namespace shoal::detail
