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
inline float screen_error(int dims, bool gemm) {
  const double roundings = std::min<double>(dims, 8 * std::sqrt(dims)) + 5;
  return static_cast<float>(roundings * 0x1p-24 * (gemm ? 1 : 0.5));
}

/// The fold of a nearest-centre search. Each element of each lane keeps the two best screened
/// values of its own *class* of columns, so a near tie between two classes costs one more exact
/// distance, and only a near tie within a class costs a look at that class.
template <class T>
struct NearestJob {
  using Value = float;
  using Columns = Panel<float>;
  static constexpr float underflow = 1e-36F;

  struct State {
    Least<float> best;
    Pack<float> second = splat(infinity<float>);
  };
  struct Candidate {
    double squared_distance;
    int index;
  };
  /// The screen's best centre, its screened value, and a distance from the origin that neither
  /// the row nor any nearer centre exceeds.
  struct Verdict {
    Candidate best;
    float value;
    float radius;
  };

  RowSet<T> rows;
  PaddedRows centres;
  int count;
  Screen screen;
  float error;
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
    state.second = Lesser{}(Greater{}(values, state.best.value), state.second);
    state.best.offer(column, values);
  }

  /// `products` holds the row's x.c for every column, if a gemm has made them.
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Worker& worker, std::int64_t member, State& state,
                                          const float* products = nullptr) const {
    const int row = rows[member];
    Verdict verdict = judge(worker, row, state);
    if (!(verdict.radius < 1e18F)) {
      verdict.best = search_exactly(worker, row);
    } else {
      const float limit = verdict.value + 2 * error * verdict.radius * verdict.radius + underflow;
      const Pack<float> rivals =
          state.best.column == verdict.best.index ? state.second : state.best.value;
      if (worker.min<float>(rivals) <= limit) {
        verdict.best = resolve(worker, member, state, limit, products, verdict.best);
      }
    }
    if (worker.leads()) write(row, verdict.best);
  }

  KOKKOS_FORCEINLINE_FUNCTION Verdict judge(const Worker& worker, int row,
                                            const State& state) const {
    const auto [value, index] = state.best.result(worker);
    if (index < 0) return {{infinity<double>, index}, value, infinity<float>};
    const double squared = squared_distance(worker, rows.points, row, centres.row(index));
    return {
        {squared, index},
        value,
        Kokkos::sqrt(2 * screen.half_norms[index]) + 2 * Kokkos::sqrt(static_cast<float>(squared))};
  }

  /// Products resolve distances only down to about a thousandth of the row's distance from the
  /// origin. Where that leaves many rivals, differences in float get a thousand times finer.
  KOKKOS_FUNCTION Candidate resolve(const Worker& worker, std::int64_t member, State state,
                                    float limit, const float* products, Candidate best) const {
    constexpr float many_classes = Traits::gpu ? 2 : 3;
    const int row = rows[member];
    const auto crowded = worker.sum<float>(state.second <= limit ? splat(1.0F) : splat(0.0F));
    if (products == nullptr && crowded >= many_classes) {
      state = screen_by_differences(worker, member);
      const Verdict verdict = judge(worker, row, state);
      const float blur = 0x1p-22F * verdict.radius;  // twice what rounding moves a distance
      const float distance = Kokkos::sqrt(verdict.value) + blur;
      limit = distance * distance * (1 + 8 * error) + underflow;
      best = verdict.best;
    }
    settle(worker, row, state, limit, products, best);
    return best;
  }

  KOKKOS_FORCEINLINE_FUNCTION State screen_by_differences(const Worker& worker,
                                                          std::int64_t member) const {
    constexpr int packs = 4;
    constexpr int step = packs / Columns::run * Columns::group;
    State state;
    const int own = worker.lane() * Columns::lane_columns;
    for (int first = own; first < count; first += step) {
      const auto column = [&](int p) {
        return first + p / Columns::run * Columns::group + p % Columns::run;
      };
      const float* coordinates[packs];
      Pack<float> sums[packs] = {};
      SHOAL_UNROLL
      for (int p = 0; p < packs; ++p) {
        coordinates[p] = screen.panel.column(column(p) < count ? column(p) : own);
      }
      SHOAL_PIPELINE
      for (int k = 0; k < centres.dims; ++k) {
        const Pack<float> x = splat(coordinate(member, k));
        SHOAL_UNROLL
        for (int p = 0; p < packs; ++p) {
          const Pack<float> c = load<float>(coordinates[p] + std::int64_t{k} * Columns::group);
          sums[p] = SquaredDifferences<float>::add(sums[p], x, c);
        }
      }
      SHOAL_UNROLL
      for (int p = 0; p < packs; ++p) {
        fold(state, column(p), mask_columns<float>(sums[p], column(p), count));
      }
    }
    return state;
  }

  /// Compares in double every centre whose screened value may be within `limit`.
  KOKKOS_FUNCTION void settle(const Worker& worker, int row, State state, float limit,
                              const float* products, Candidate& best) const {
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
