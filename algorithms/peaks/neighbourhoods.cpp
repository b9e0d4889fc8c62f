#include "neighbourhoods.hpp"

namespace shoal::detail {
namespace {

constexpr int most = Neighbourhoods::most;

/// A warp's lanes would each fill a list, mostly with points that others outdo. So a first pass
/// bounds the last neighbour's distance by the least distances that the lanes find.
struct BoundJob : AllPairs {
  using State = Pack<double>;

  double* bound;

  KOKKOS_FORCEINLINE_FUNCTION static State start(std::int64_t /*i*/) {
    return splat(infinity<double>);
  }
  KOKKOS_FORCEINLINE_FUNCTION static void fold(State& least, int /*column*/, Pack<double> squared) {
    least = Lesser{}(squared, least);
  }
  KOKKOS_FUNCTION void finish(const Worker& worker, std::int64_t i, State least) const {
    // One more than the neighbours, for the point itself, and one more, as the bound is excluded.
    double last = -1;
    for (int rank = 0; rank < most + 2; ++rank) {
      last = worker.min<double>(least > last ? least : splat(infinity<double>));
    }
    if (worker.leads()) bound[i] = last;
  }
};

constexpr bool bounds_first = Worker::lanes > most + 2;

/// Each lane keeps a sorted list of its own columns; the lists are merged at the end.
struct NeighbourJob : AllPairs {
  struct State {
    double squared[most];
    int index[most];
    int point;
  };

  Neighbourhoods result;
  const double* bound;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION State start(std::int64_t i) const {
    State state{{}, {}, static_cast<int>(i)};
    for (double& squared : state.squared) squared = bounds_first ? bound[i] : infinity<double>;
    return state;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void fold(State& state, int column, Pack<double> squared) {
    if (join_elements<double>(squared, Lesser{}) < state.squared[most - 1]) {
      insert(state, column, squared);
    }
  }

  KOKKOS_FUNCTION static void insert(State& state, int column, Pack<double> offered) {
    for (int e = 0; e < pack_size<double>; ++e) {
      const auto squared = element<double>(offered, e);
      if (!(squared < state.squared[most - 1]) || column + e == state.point) continue;
      int place = most - 1;
      for (; place > 0 && squared < state.squared[place - 1]; --place) {
        state.squared[place] = state.squared[place - 1];
        state.index[place] = state.index[place - 1];
      }
      state.squared[place] = squared;
      state.index[place] = column + e;
    }
  }

  KOKKOS_FUNCTION void finish(const Worker& worker, std::int64_t /*i*/, const State& state) const {
    int taken = 0;
    for (int rank = 0; rank < result.size; ++rank) {
      const auto squared = worker.min<double>(splat(state.squared[taken]));
      const int own = state.squared[taken] == squared ? state.index[taken] : largest<int>;
      if (own != worker.min<int>(splat(own))) continue;
      result.index[result.at(state.point, rank)] = own;
      result.squared_distance[result.at(state.point, rank)] = squared;
      ++taken;
    }
  }
};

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

void find(const ExecutionSpace& exec, const WeightedPoints& points, const Neighbourhoods& near) {
  double* const bound = near.shore;  // which is not set until the neighbours are known
  if constexpr (bounds_first) {
    fold_all_pairs("shoal::peaks::bound_neighbours", exec, BoundJob{{{}, points}, bound});
  }
  fold_all_pairs("shoal::peaks::neighbours", exec, NeighbourJob{{{}, points}, near, bound});
  Kokkos::parallel_for(
      "shoal::peaks::local_density", range(exec, points.count),
      KOKKOS_LAMBDA(std::int64_t i) { estimate_density(points, near, static_cast<int>(i)); });
}

}  // namespace

NeighbourhoodStorage::NeighbourhoodStorage(const ExecutionSpace& exec, const WeightedPoints& points)
    : index_(allocate<Vector<int>>(exec, "shoal::peaks::neighbours",
                                   std::size_t(points.count) * most)),
      squared_distance_(allocate<Vector<double>>(exec, "shoal::peaks::gaps", index_.size())),
      estimates_(allocate<Matrix<double>>(exec, "shoal::peaks::estimates", 4, points.count)),
      view_{std::min(most, points.count - 1),
            index_.data(),
            squared_distance_.data(),
            row_of(estimates_, 0),
            row_of(estimates_, 1),
            row_of(estimates_, 2),
            row_of(estimates_, 3)} {
  find(exec, points, view_);
}

}  // namespace shoal::detail
