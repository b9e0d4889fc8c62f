#pragma once

// The second half of a nearest-centre search: from a screen in float to the exact answer.

#include <cmath>
#include <shoal/detail/centre_search.hpp>
#include <shoal/detail/tiles.hpp>
#include <shoal/limits.hpp>

#include "row_minima.hpp"

namespace shoal::detail::inline SHOAL_ABI {

/// With x and c within R of the origin, a screened product is off by at most this times R^2.
///
/// Each of d multiply-adds rounds a partial sum of at most R^2 / 2 (R^2 in a gemm, which leaves
/// the norm to the end), and rounding the inputs adds five more such errors. Above 64 dimensions,
/// 8 sqrt(d) stands for d: the errors would have to agree in sign to pass that.
inline float screen_error(int dims, bool gemm) {
  const double roundings = std::min<double>(dims, 8 * std::sqrt(dims)) + 5;
  return static_cast<float>(roundings * 0x1p-24 * (gemm ? 1 : 0.5));
}

inline constexpr float underflow = 1e-36F;
/// Rows and centres further than this from the origin are beyond a screen.
inline constexpr float float_range = 1e18F;

/// What a screen by differences can give for a point that is truly no further than one for which
/// it gave `distance`, squared. Both are within `radius` of the origin.
KOKKOS_FORCEINLINE_FUNCTION float limit_of_differences(float distance, float radius, float error) {
  const float blurred = distance + 0x1p-22F * radius;  // twice what rounding moves a distance
  return blurred * blurred * (1 + 8 * error) + underflow;
}

/// A row's screen. Each element of each lane keeps the two best values of its own *class* of
/// columns, so a near tie between two classes costs one more exact distance, and only a near tie
/// within a class costs a look at that class.
struct Screened {
  Least<float> best;
  Pack<float> second = splat(infinity<float>);

  KOKKOS_FORCEINLINE_FUNCTION void offer(int column, Pack<float> values) {
    second = Lesser{}(Greater{}(values, best.value), second);
    best.offer(column, values);
  }
};

/// The best value of each row of a tile, its column (-1 for none), and the next best value.
template <int Rows>
struct Leaders {
  float value[Rows];
  int column[Rows];
  float rival[Rows];

  KOKKOS_FORCEINLINE_FUNCTION Leaders(const Worker& worker, const Screened (&rows)[Rows]) {
    least_by_row(worker, value, [&](int r) { return rows[r].best.value; });
    least_by_row(worker, column, [&](int r) {
      return rows[r].best.value == value[r] ? rows[r].best.column : splat(largest<int>);
    });
    least_by_row(worker, rival, [&](int r) {
      return rows[r].best.column == column[r] ? rows[r].second : rows[r].best.value;
    });
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) column[r] = value[r] < infinity<float> ? column[r] : -1;
  }
};

struct Candidate {
  double squared_distance = infinity<double>;
  int index = -1;
};

/// Compares in double. A row's distance from a centre has the same bits by every route.
template <class T>
struct ExactChoice {
  RowSet<T> rows;
  PaddedRows centres;
  int count;
  Nearest nearest;

  /// Each row's distance from its centre, where an index of -1 gives a number of no meaning.
  template <int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void measure(const Worker& worker, const int (&row)[Rows],
                                           const int (&index)[Rows],
                                           double (&squared)[Rows]) const {
    Pack<double> sums[Rows] = {};
    for_packs(worker, centres.dims, [&](int k) {
      SHOAL_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const Pack<double> centre = load<double>(centres.row(Kokkos::max(index[r], 0)) + k);
        sums[r] = SquaredEuclidean::add(sums[r], load_row(rows.points, row[r], k), centre);
      }
    });
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) squared[r] = worker.sum<double>(sums[r]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void offer(const Worker& worker, int row, int index,
                                         Candidate& best) const {
    if (index == best.index) return;
    double squared[1];
    measure(worker, {row}, {index}, squared);
    if (squared[0] < best.squared_distance ||
        (squared[0] == best.squared_distance && index < best.index)) {
      best = {squared[0], index};
    }
  }

  /// Offers the centres centre(0), ..., centre(size - 1), where -1 stands for none. The lanes look
  /// at one each, and the worker measures those that could win.
  template <class Centre>
  KOKKOS_FUNCTION void offer_all(const Worker& worker, int row, int size, const Centre& centre,
                                 Candidate& best) const {
    for (int first = 0; first < size; first += Worker::lanes) {
      const int j = first + worker.lane() < size ? centre(first + worker.lane()) : -1;
      const double squared =
          j < 0 ? 0 : squared_distance(SingleLane{}, rows.points, row, centres.row(j));
      for (int last = -1;;) {
        const bool could_win = j > last && squared <= best.squared_distance * (1 + 1e-9);
        last = worker.least_of_lanes(could_win ? j : largest<int>);
        if (last == largest<int>) break;
        offer(worker, row, last, best);
      }
    }
  }

  /// Offers every centre whose screened value may be within `limit`. centre_of(column) is -1 for
  /// a column that holds none, or is known to be over the limit.
  template <class Columns, class CentreOf>
  KOKKOS_FUNCTION Candidate settle(const Worker& worker, int row, Screened state, float limit,
                                   int columns, const CentreOf& centre_of, Candidate best) const {
    for (auto next = state.best.result(worker); next.value <= limit;
         next = state.best.result(worker)) {
      const auto own = state.best.column == next.column;
      if (worker.min<float>(own ? state.second : splat(infinity<float>)) <= limit) {
        const int first = next.column % Columns::group / Columns::run * Columns::run;
        const auto members = static_cast<int>(divide_up(columns, Columns::group)) * Columns::run;
        offer_all(
            worker, row, members,
            [&](int m) {
              return centre_of(first + m / Columns::run * Columns::group + m % Columns::run);
            },
            best);
      } else {
        offer(worker, row, centre_of(next.column), best);
      }
      state.best.value = own ? splat(infinity<float>) : state.best.value;
    }
    return best;
  }

  /// For rows and centres beyond the range of a float.
  [[nodiscard]] KOKKOS_FUNCTION Candidate search_exactly(const Worker& worker, int row) const {
    Pack<double> faults{};
    for_packs(worker, rows.points.dims, [&](int k) {
      const Pack<double> x = load_row(rows.points, row, k);
      faults += Greater{}(-x, x) <= double{max_coordinate} ? splat(0.0) : splat(1.0);
    });
    if (worker.sum<double>(faults) > 0) return {Kokkos::Experimental::quiet_NaN_v<double>, -1};
    Candidate best;
    offer_all(
        worker, row, count, [](int j) { return j; }, best);
    return best;
  }

  /// Answers for the first `size` rows of a tile, from member `first` on. The screen provides:
  ///
  ///   int centre_of(column);
  ///   void limits(Leaders, index, squared, limit);    on a nearer centre's value, or infinity
  ///   Candidate resolve(worker, member, Screened, limit, Candidate);
  template <int Rows, class Judge>
  KOKKOS_FORCEINLINE_FUNCTION void conclude(const Worker& worker, std::int64_t first, int size,
                                            const Screened (&states)[Rows],
                                            const Judge& judge) const {
    const Leaders<Rows> leaders(worker, states);
    int row[Rows];
    int index[Rows];
    double squared[Rows];
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      row[r] = rows[first + Kokkos::min(r, size - 1)];
      index[r] = leaders.column[r] < 0 ? -1 : judge.centre_of(leaders.column[r]);
    }
    measure(worker, row, index, squared);

    float limit[Rows];
    judge.limits(leaders, index, squared, limit);
    unsigned doubts = 0;
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      if (r >= size) break;
      if (!(leaders.rival[r] > limit[r])) {
        doubts |= 1U << r;
      } else if (worker.leads()) {
        write(row[r], {squared[r], index[r]});
      }
    }

    // One copy of the rare path serves all rows. They are picked by comparison, since an index
    // would move a GPU's arrays out of its registers.
    for (; doubts != 0; doubts &= doubts - 1) {
      const int doubted = Kokkos::Experimental::countr_zero_builtin(doubts);
      Screened state;
      Candidate best;
      float own_limit = 0;
      SHOAL_UNROLL
      for (int r = 0; r < Rows; ++r) {
        if (r != doubted) continue;
        state = states[r];
        best = {squared[r], index[r]};
        own_limit = limit[r];
      }
      const int own_row = rows[first + doubted];
      best = own_limit < infinity<float>
                 ? judge.resolve(worker, first + doubted, state, own_limit, best)
                 : search_exactly(worker, own_row);
      if (worker.leads()) write(own_row, best);
    }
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

/// The rows of a search, measured from the screen's origin, for a job to inherit.
template <class T>
struct ScreenedRows {
  RowSet<T> rows;
  const double* screen_origin;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<double> coordinates(std::int64_t member,
                                                                     int k) const {
    constexpr int rows_ahead = 16;
    if (rows.list == nullptr && member + rows_ahead < rows.size)
      SHOAL_PREFETCH(rows.points.row(member + rows_ahead) + k);
    return load_row(rows.points, rows[member], k) - load<double>(screen_origin + k);
  }
};

}  // namespace shoal::detail::inline SHOAL_ABI
