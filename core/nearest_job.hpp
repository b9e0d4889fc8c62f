#pragma once

#include <cmath>
#include <shoal/detail/centre_search.hpp>
#include <shoal/detail/tiles.hpp>
#include <shoal/limits.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// With x and c within R of the origin, a screened value is off by at most this times R^2.
///
/// Each of d multiply-adds rounds a partial sum of at most R^2 / 2 (R^2 in a gemm, which leaves
/// the norm to the end), and rounding the inputs adds five more such errors. Above 64 dimensions,
/// 8 sqrt(d) stands for d: the errors would have to agree in sign to pass that.
inline double screen_error(int dims, bool gemm) {
  const double roundings = std::min<double>(dims, 8 * std::sqrt(dims)) + 5;
  return roundings * 0x1p-24 * (gemm ? 1 : 0.5);
}

/// The fold of a nearest-centre search. Each element of each lane keeps the two best screened
/// values of its own *class* of columns, so a near tie between two classes costs one more exact
/// distance, and only a near tie within a class costs a look at that class.
template <class T>
struct NearestJob {
  using Value = float;
  struct State {
    Least<float> best;
    Pack<float> second = splat(infinity<float>);
  };
  struct Candidate {
    double squared_distance;
    int index;
  };

  RowSet<T> rows;
  PaddedRows centres;
  int count;
  Screen screen;
  double error;
  Nearest nearest;

  KOKKOS_FORCEINLINE_FUNCTION float coordinate(std::int64_t member, int k) const {
    return screen.coordinate(rows.points.row(rows[member])[k], k);
  }
  KOKKOS_FORCEINLINE_FUNCTION Pack<float> origin(int column) const {
    return load<float>(screen.half_norms + column);
  }
  KOKKOS_FORCEINLINE_FUNCTION static Pack<float> add(Pack<float> sum, Pack<float> a,
                                                     Pack<float> b) {
    return sum - a * b;
  }
  KOKKOS_FORCEINLINE_FUNCTION static State start(std::int64_t /*member*/) { return {}; }

  KOKKOS_FORCEINLINE_FUNCTION static void fold(State& state, int column, Pack<float> values) {
    const Pack<float> loser = values < state.best.value ? state.best.value : values;
    state.second = Lesser{}(loser, state.second);
    state.best.offer(column, values);
  }

  /// `products` holds the row's x.c for every column, if a gemm has made them.
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Worker& worker, std::int64_t member, State& state,
                                          const float* products = nullptr) const {
    const int row = rows[member];
    const auto screened = state.best.result(worker);
    Candidate best{infinity<double>, screened.column};
    float reach = infinity<float>;  // R^2, for any centre as near as the screened best
    if (best.index >= 0) {
      best.squared_distance = squared_distance(worker, rows.points, row, centres.row(best.index));
      const float radius = Kokkos::sqrt(2 * screen.half_norms[best.index]) +
                           2 * Kokkos::sqrt(static_cast<float>(best.squared_distance));
      reach = radius * radius;
    }
    if (reach < 1e36F) {
      constexpr float underflow = 1e-36F;
      const float limit = screened.value + 2 * static_cast<float>(error) * reach + underflow;
      const Pack<float> rivals = state.best.column == best.index ? state.second : state.best.value;
      if (worker.min<float>(rivals) <= limit) settle(worker, row, state, limit, products, best);
    } else {
      best = search_exactly(worker, row);
    }
    if (worker.leads()) write(row, best);
  }

  /// Compares in double every centre whose screened value may be within `limit`.
  KOKKOS_FUNCTION void settle(const Worker& worker, int row, State state, float limit,
                              const float* products, Candidate& best) const {
    using Columns = Panel<float>;
    for (auto next = state.best.result(worker); next.value <= limit;
         next = state.best.result(worker)) {
      const auto own = state.best.column == next.column;
      int index = next.column;
      if (worker.min<float>(own ? state.second : splat(infinity<float>)) <= limit) {
        const int first = index % Columns::group / Columns::run * Columns::run;
        const auto members = static_cast<int>(divide_up(count, Columns::group)) * Columns::run;
        index = best_of(worker, row, members, [&](int m) {
          const int j = first + m / Columns::run * Columns::group + m % Columns::run;
          const bool ruled_out =
              j >= count || (products != nullptr && screen.half_norms[j] - products[j] > limit);
          return ruled_out ? -1 : j;
        });
      }
      if (index != best.index) {
        const double squared = squared_distance(worker, rows.points, row, centres.row(index));
        if (squared < best.squared_distance ||
            (squared == best.squared_distance && index < best.index)) {
          best = {squared, index};
        }
      }
      state.best.value = own ? splat(infinity<float>) : state.best.value;
    }
  }

  /// For rows and centres beyond the range of a float.
  KOKKOS_FUNCTION Candidate search_exactly(const Worker& worker, int row) const {
    Pack<double> faults{};
    for_packs(worker, rows.points.dims, [&](int k) {
      const Pack<double> x = load_row(rows.points, row, k);
      faults += Greater{}(-x, x) <= double{max_coordinate} ? splat(0.0) : splat(1.0);
    });
    if (worker.sum<double>(faults) > 0) return {Kokkos::Experimental::quiet_NaN_v<double>, -1};
    if (count == 0) return {infinity<double>, -1};
    const int index = best_of(worker, row, count, [](int j) { return j; });
    return {squared_distance(worker, rows.points, row, centres.row(index)), index};
  }

  /// The nearest of the centres column(0), column(1), ..., which rise; -1 stands for none.
  template <class Column>
  KOKKOS_FUNCTION int best_of(const Worker& worker, int row, int size, const Column& column) const {
    Candidate own{infinity<double>, largest<int>};
    for (int m = worker.lane(); m < size; m += Worker::lanes) {
      const int j = column(m);
      if (j < 0) continue;
      const double squared = squared_distance(SingleLane{}, rows.points, row, centres.row(j));
      if (squared < own.squared_distance) own = {squared, j};
    }
    const bool wins = own.squared_distance == worker.min<double>(splat(own.squared_distance));
    return worker.min<int>(splat(wins ? own.index : largest<int>));
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(int row, Candidate best) const {
    if (nearest.improve_from >= 0) {
      if (!(best.squared_distance < nearest.squared_distance[row])) return;
      best.index += nearest.improve_from;
    }
    nearest.index[row] = best.index;
    if (nearest.squared_distance != nullptr) nearest.squared_distance[row] = best.squared_distance;
  }
};

}  // namespace shoal::detail::inline SHOAL_ABI
