#include "graph.hpp"

#include "rule.hpp"

namespace shoal::detail {
namespace {

/// Holds the stages of link_points(), each of which works on one point.
struct Linker : PeaksData {
  double least_rows;
  double* rough_level = point_values;

  /// Tells whether point i and `count` neighbours are a tiny cluster with empty space around it.
  /// Jumps in distance are likeliest among random rows along a curve. There, the radius of their
  /// ball is under a share x of the next ball's with probability x^count.
  [[nodiscard]] KOKKOS_FUNCTION bool is_isolated(int i, int count, const Ball& ball) const {
    if (count < 2 || ball.rows < least_rows) return false;
    const double squared_share =
        (near.squared_gap(i, count - 1) + points.squared_radius(i)) / near.squared_gap(i, count);
    return Kokkos::pow(squared_share, count / 2.0) < rule::isolation_chance;
  }

  KOKKOS_FUNCTION void estimate_density(int i) const {
    Ball ball;
    ball.add(points, i, 0);
    for (int rank = 0; rank < near.in_ball(points.count) && !is_isolated(i, rank, ball); ++rank) {
      ball.add(points, near.neighbour(i, rank), near.squared_gap(i, rank));
    }
    near.variance[i] = ball.variance();
    rough_level[i] = ball.level(points.rows.dims);
    near.inverse_dimension[i] = estimate_inverse_dimension(i);
  }

  /// In d dimensions, the mean of log(r12 / r4) is (1/4 + 1/5 + ... + 1/11) / d.
  [[nodiscard]] KOKKOS_FUNCTION double estimate_inverse_dimension(int i) const {
    constexpr double harmonic_sum = 1.187;
    constexpr double tiny = 1e-300;  // keeps the ratio defined if points coincide
    if (near.size < 12) return 0.5;
    const double inner = Kokkos::max(near.squared_gap(i, 3), tiny);
    return Kokkos::log(Kokkos::max(near.squared_gap(i, 11), inner) / inner) / 2 / harmonic_sum;
  }

  /// Returns a variance from the two points' own radii if both hold many rows, since they then need
  /// no neighbours to tell their extent. Otherwise it returns infinity.
  [[nodiscard]] KOKKOS_FUNCTION double own_variance(int i, int j) const {
    const bool heavy = Kokkos::min(points.observations[i], points.observations[j]) >=
                       double{rule::density_neighbours};
    return heavy ? 4 * (points.squared_radius(i) + points.squared_radius(j)) : infinity<double>;
  }

  /// Evaluates Student's kernel, whose long tail still tells the widest gaps apart.
  [[nodiscard]] KOKKOS_FUNCTION double kernel(int i, int j, double squared_length) const {
    // These two limits keep the result above zero.
    constexpr double least_share = 1e-12;
    constexpr double most_ratio = 1e20;
    const double around = Kokkos::min(near.variance[i], near.variance[j]);
    const double variance = Kokkos::clamp(own_variance(i, j), least_share * around, around);
    const double base = 1 + Kokkos::min(squared_length / variance, most_ratio) / 2;
    return 1 / (base * base * base * base);
  }

  KOKKOS_FUNCTION void smooth_level(int i) const {
    double rows = points.weight[i];
    double sum = rows * rough_level[i];
    for (int rank = 0; rank < near.size; ++rank) {
      const int j = near.neighbour(i, rank);
      const double share = points.weight[j] * kernel(i, j, near.squared_gap(i, rank));
      rows += share;
      sum += share * rough_level[j];
    }
    near.level[i] = sum / rows;
  }

  /// Sets the point's weight in k-means. A stray pulls on a mean no harder than it would from a
  /// distance of ten of its neighbours' standard deviations.
  KOKKOS_FUNCTION void limit_influence(int i) const {
    double around = near.variance[i];
    for (int rank = 0; rank < near.size; ++rank) {
      around = Kokkos::min(around, near.variance[near.neighbour(i, rank)]);
    }
    constexpr int squared_deviations = 100;
    const double share = Kokkos::clamp(squared_deviations * around / near.variance[i], 1e-100, 1.0);
    near.influence[i] = points.weight[i] * (points.weight[i] < least_rows ? share : 1);
  }

  /// Densities are taken relative to that of point 0, which keeps their products finite.
  [[nodiscard]] KOKKOS_FUNCTION Link link(int i, int j, double squared_length) const {
    const double fall = kernel(i, j, squared_length);
    const double tightness = Kokkos::clamp(
        near.variance[0] / Kokkos::min(near.variance[i], near.variance[j]), 1e-30, 1e30);
    const double level = Kokkos::min(near.level[i], near.level[j]) - near.level[0];
    return {j,
            points.weight[i] * points.weight[j] * fall *
                (points.rows.dims == 1 ? Kokkos::sqrt(tightness) : tightness),
            fall * Kokkos::exp(Kokkos::clamp(level, -70.0, 70.0))};
  }

  KOKKOS_FUNCTION void list_links(int i, Link* links) const {
    int denser = graph.denser[i];
    for (int rank = 0; rank < Neighbourhoods::most; ++rank) {
      links[rank] = rank < near.size ? link(i, near.neighbour(i, rank), near.squared_gap(i, rank))
                                     : Link{-1, 0, 0};
      if (links[rank].to == denser) denser = -1;
    }
    links[Neighbourhoods::most] =
        denser < 0 ? Link{-1, 0, 0} : link(i, denser, graph.distance[i] * graph.distance[i]);
  }

  /// Returns the entry of Graph::uphill. Among a handful of points the levels say little, so fewer
  /// neighbours are tried, and more joins are left to the valley test.
  [[nodiscard]] KOKKOS_FUNCTION int uphill(int i) const {
    constexpr int points_per_neighbour = 8;
    for (int rank = 0;
         rank < Kokkos::min(int{rule::uphill_neighbours}, points.count / points_per_neighbour);
         ++rank) {
      const int j = near.neighbour(i, rank);
      const double variance = Kokkos::min(near.variance[j], own_variance(i, j));
      if (near.level[j] > near.level[i] &&
          near.squared_gap(i, rank) < rule::gap_deviations * rule::gap_deviations * variance) {
        return j;
      }
    }
    return i;
  }
};

}  // namespace

std::vector<int> Graph::basins() const {
  std::vector<int> maximum = uphill;
  for (int& top : maximum) {
    while (maximum[top] != top) top = maximum[top];
  }
  return maximum;
}

Graph link_points(const ExecutionSpace& exec, const PeaksData& data, double least_rows) {
  const Linker linker{data, least_rows};
  const int count = data.points.count;
  const auto links = allocate<Matrix<Link>>(exec, "shoal::peaks::links", count, Graph::degree);
  int* const uphill = data.forest.spare;
  Kokkos::parallel_for(
      "shoal::peaks::local_density", range(exec, count),
      KOKKOS_LAMBDA(int i) { linker.estimate_density(i); });
  Kokkos::parallel_for(
      "shoal::peaks::smooth_density", range(exec, count), KOKKOS_LAMBDA(int i) {
        linker.smooth_level(i);
        linker.limit_influence(i);
      });
  Kokkos::parallel_for(
      "shoal::peaks::link", range(exec, count), KOKKOS_LAMBDA(int i) {
        linker.list_links(i, &links(i, 0));
        uphill[i] = linker.uphill(i);
      });
  return {to_vector(exec, links), download(exec, uphill, count)};
}

}  // namespace shoal::detail
