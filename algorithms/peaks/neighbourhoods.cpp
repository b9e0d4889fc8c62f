#include "neighbourhoods.hpp"

namespace shoal::detail {
namespace {

/// The rows of a point and of its nearest neighbours, one more at a time.
struct Ball {
  double rows = 0;
  double squares = 0;

  KOKKOS_FUNCTION void add(const WeightedPoints& points, int j, double squared_distance) {
    rows += points.weight[j];
    squares += points.weight[j] * (squared_distance + points.radius[j] * points.radius[j]);
  }
  /// A heavy point with no spread of its own counts as a seventh as wide as its nearest gap.
  [[nodiscard]] KOKKOS_FUNCTION double variance(double squared_gap) const {
    return Kokkos::max(Kokkos::max(squares / rows, squared_gap / 50), 1e-300);
  }
  /// Whether it is a cluster by itself: many rows, and empty space before the next point. Cells
  /// that touch are up to 1.7 times the sum of their spreads apart on a line, and 1.2 in a plane.
  [[nodiscard]] KOKKOS_FUNCTION bool is_island(double gap, double next_spread, int dims) const {
    const double spread = Kokkos::sqrt(squares / rows);
    return rows >= 10 && spread > 0 &&
           gap > (dims == 1 ? 4 : 2) * (spread + Kokkos::max(spread, next_spread));
  }
  /// Rows over area, in any dimension above one: a volume would magnify noise by the dimension.
  [[nodiscard]] KOKKOS_FUNCTION double level(double squared_gap, int dims) const {
    return Kokkos::log(rows) - (dims == 1 ? 0.5 : 1) * Kokkos::log(variance(squared_gap));
  }
};

/// A ball of few points gives a noisy estimate, so each is marked down by its noise, and
/// the highest is taken. That is the whole neighbourhood, unless it reaches far beyond a small,
/// tight cluster; an island is not marked down for being small.
KOKKOS_FUNCTION void estimate_density(const WeightedPoints& points, const Neighbourhoods& near,
                                      int i) {
  constexpr double noise = 10;
  constexpr double least_rows = 3;
  constexpr int fine_neighbours = 5;
  const double gap = near.size > 0 ? near.squared_distance[near.at(i, 0)] : 0;
  Ball ball;
  ball.add(points, i, 0);
  near.level[i] = -infinity<double>;
  near.shore[i] = infinity<double>;
  for (int size = 0; size <= near.size; ++size) {
    if (size > 0) {
      ball.add(points, near.index[near.at(i, size - 1)],
               near.squared_distance[near.at(i, size - 1)]);
    }
    const double plain = ball.level(gap, points.rows.dims);
    if (size <= fine_neighbours) near.fine_level[i] = plain;
    const std::int64_t next = near.at(i, size);
    const bool whole =
        size < near.size && ball.is_island(Kokkos::sqrt(near.squared_distance[next]),
                                           points.radius[near.index[next]], points.rows.dims);
    if (whole) near.shore[i] = Kokkos::min(near.shore[i], near.squared_distance[next]);
    const double level = plain - noise / Kokkos::sqrt((whole ? near.size : size) + 1.0);
    if ((ball.rows >= least_rows || size == near.size) && level > near.level[i]) {
      near.level[i] = level;
      near.scale[i] = Kokkos::sqrt(ball.variance(gap));
    }
  }
}

}  // namespace

void estimate_levels(const ExecutionSpace& exec, const WeightedPoints& points,
                     const Neighbourhoods& near) {
  Kokkos::parallel_for(
      "shoal::peaks::local_density", range(exec, points.count),
      KOKKOS_LAMBDA(int i) { estimate_density(points, near, i); });
}

}  // namespace shoal::detail
