#pragma once

// This is the second half of a nearest-centre search. The screen has compared the centres in float.
// Every centre whose screened value is within rounding error of the best is now measured in double,
// which gives the exact answer.

#include <shoal/detail/by_row.hpp>
#include <shoal/detail/centre_search.hpp>
#include <shoal/detail/tiles.hpp>
#include <shoal/detail/tuning.hpp>
#include <shoal/limits.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Returns the error factor of a screen: a screened sum is off by at most twice this times its
/// greatest partial sum. Each of the `dims` multiply-adds rounds once, and rounding the inputs adds
/// five more such errors. The bound is for the worst case, because equal coordinates round the same
/// way and their errors do not cancel.
inline float screen_error(int dims) {
  return static_cast<float>((dims + 5) * (1 + dims * 0x1p-22) * 0x1p-25);
}

/// Limits are raised by this much, to cover terms that underflow in float.
inline constexpr float underflow = 1e-36F;
/// Rows and centres further than this from the origin could overflow a screen's squares.
inline constexpr float float_range = 1e18F;

/// Suppose that a screen by differences gave the square of `distance` for one point. Returns the
/// most that it can give for a point that is truly no further. Both points are within `radius` of
/// the origin.
KOKKOS_FORCEINLINE_FUNCTION float limit_of_differences(float distance, float radius, float error) {
  const float blurred = distance + 0x1p-22F * radius;  // twice what rounding moves a distance
  // Each of the two sums is off by at most 2 * error of itself, and this function adds a little.
  return blurred * blurred * (1 + 4 * error + 0x1p-21F) + underflow;
}

/// Holds the result of screening one row. Each element of each lane sees its own *class* of
/// columns, and keeps the two best values of that class. So a near tie between two classes costs
/// one more exact distance, and only a near tie within a class makes the search go through that
/// whole class.
struct Screened {
  Least<float> best;
  Pack<float> second = splat(infinity<float>);

  KOKKOS_FORCEINLINE_FUNCTION void offer(int column, Pack<float> values) {
    second = Lesser{}(Greater{}(values, best.value), second);
    best.offer(column, values);
  }
};

/// Finds, for each row of a tile, the best screened value, its column (-1 for none), and the second
/// best value.
template <int Rows>
struct BestTwo {
  ByRow<float, Rows> value;
  ByRow<int, Rows> column;
  ByRow<float, Rows> second;

  KOKKOS_FORCEINLINE_FUNCTION BestTwo(const Worker& worker, const Screened (&rows)[Rows]) {
    float values[Rows];
    int columns[Rows];
    least_by_row(worker, values, [&](int r) { return rows[r].best.value; });
    least_by_row(worker, columns, [&](int r) {
      return rows[r].best.value == values[r] ? rows[r].best.column : splat(largest<int>);
    });
    value = value.of(worker, values);
    column = column.of(worker, columns);
    least_by_row(worker, values, [&](int r) {
      return rows[r].best.column == columns[r] ? rows[r].second : rows[r].best.value;
    });
    second = second.of(worker, values);
    for (int h = 0; h < value.held; ++h) column[h] = value[h] < infinity<float> ? column[h] : -1;
  }
};

struct CentreCandidate {
  double squared_distance = infinity<double>;
  int index = -1;
};

/// Compares centres in double. A row's distance from a centre has the same bits whichever kind of
/// screen led to it.
template <class T>
struct ExactChoice {
  RowSet<T> rows;
  PaddedRows centres;
  int count;
  Nearest nearest;

  /// Returns each row's squared distance from its centre. For an index of -1 the result is
  /// meaningless.
  template <int Rows>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ByRow<double, Rows> measure(
      const Worker& worker, const ByRow<int, Rows>& row, const ByRow<int, Rows>& index) const {
    RowReader<T> readers[Rows];
    const double* centre[Rows];
    Pack<double> sums[Rows] = {};
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      readers[r] = RowReader<T>(rows.points, row.everywhere(r));
      centre[r] = centres.row(Kokkos::max(index.everywhere(r), 0));
    }
    [[maybe_unused]] constexpr int in_flight = Rows > 2 ? 1 : 4;
    SHOAL_PIPELINE_BY(in_flight)
    for (int k = worker.lane() * pack_size<double>; k < centres.dims;
         k += Worker::lanes * pack_size<double>) {
      SHOAL_UNROLL
      for (int r = 0; r < Rows; ++r) {
        sums[r] =
            add_square(sums[r], readers[r].from(k, centres.dims) - load<double>(centre[r] + k));
      }
    }
    return sum_by_row(worker, sums);
  }

  /// Measures one centre, and makes it `best` if it is nearer, or as near with a lower index.
  KOKKOS_FORCEINLINE_FUNCTION void offer(const Worker& worker, int row, int index,
                                         CentreCandidate& best) const {
    if (index == best.index) return;
    const ByRow<double, 1> squared = measure(worker, ByRow<int, 1>{{row}}, ByRow<int, 1>{{index}});
    if (squared[0] < best.squared_distance ||
        (squared[0] == best.squared_distance && index < best.index)) {
      best = {squared[0], index};
    }
  }

  /// Offers the centres centre(0), ..., centre(size - 1), where -1 stands for none. Each lane
  /// estimates one distance by itself, and the whole worker then measures those that could win.
  template <class Centre>
  KOKKOS_FUNCTION void offer_all(const Worker& worker, int row, int size, const Centre& centre,
                                 CentreCandidate& best) const {
    // A lane sums in another order than measure() does, so its result may differ by rounding.
    constexpr double tolerance = 1e-9;
    for (int first = 0; first < size; first += Worker::lanes) {
      const int j = first + worker.lane() < size ? centre(first + worker.lane()) : -1;
      const double squared =
          j < 0 ? 0 : squared_distance(SingleLane{}, rows.points, row, centres.row(j));
      for (int last = -1;;) {
        const bool could_win = j > last && squared <= best.squared_distance * (1 + tolerance);
        last = worker.least_of_lanes(could_win ? j : largest<int>);
        if (last == largest<int>) break;
        offer(worker, row, last, best);
      }
    }
  }

  /// Offers every centre whose screened value may be within `limit`. centre_of(column) is -1 for
  /// a column that holds none, or is known to be over the limit.
  template <class Columns, class CentreOf>
  KOKKOS_FUNCTION CentreCandidate settle(const Worker& worker, int row, Screened state, float limit,
                                         int columns, const CentreOf& centre_of,
                                         CentreCandidate best) const {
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

  /// Searches all centres in double, for a row or centres beyond the range of a screen. A row that
  /// is not usable gets index -1 and a NaN.
  [[nodiscard]] KOKKOS_FUNCTION CentreCandidate search_exactly(const Worker& worker,
                                                               int row) const {
    Pack<double> faults{};
    for_packs(worker, rows.points.dims, [&](int k) {
      const Pack<double> x = load_row(rows.points, row, k);
      faults += Greater{}(-x, x) <= double{max_coordinate} ? splat(0.0) : splat(1.0);
    });
    if (worker.sum<double>(faults) > 0) return {Kokkos::Experimental::quiet_NaN_v<double>, -1};
    CentreCandidate best;
    offer_all(
        worker, row, count, [](int j) { return j; }, best);
    return best;
  }

  /// Writes the answers for the first `size` rows of a tile, which starts at member `first`. A row
  /// whose second best value is over its limit needs one exact distance. The others are ambiguous,
  /// and are resolved one at a time. The job that screened the rows provides:
  ///
  ///   int centre_of(column);
  ///   float scale(index);                             what limit() needs to know of a centre
  ///   float limit(value, scale, squared distance);    the most that a nearer centre's value can
  ///                                                   be, or infinity if that is unknown
  ///   CentreCandidate resolve(worker, member, Screened, limit, CentreCandidate);
  template <int Rows, class Job>
  KOKKOS_FORCEINLINE_FUNCTION void conclude(const Worker& worker, std::int64_t first, int size,
                                            const Screened (&states)[Rows], const Job& job) const {
    using Ints = ByRow<int, Rows>;
    const BestTwo<Rows> best_two(worker, states);
    Ints row;
    Ints index;
    ByRow<float, Rows> limit;
    SHOAL_UNROLL
    for (int h = 0; h < Ints::held; ++h) {
      row[h] = rows[first + Kokkos::min(Ints::row(worker, h), size - 1)];
      index[h] = best_two.column[h] < 0 ? -1 : job.centre_of(best_two.column[h]);
      limit[h] = index[h] < 0 ? infinity<float> : job.scale(index[h]);
    }
    const ByRow<double, Rows> squared = measure(worker, row, index);
    SHOAL_ACROSS_ROWS
    for (int h = 0; h < Ints::held; ++h)
      limit[h] = job.limit(best_two.value[h], limit[h], squared[h]);

    int ambiguous = 0;
    SHOAL_UNROLL
    for (int h = 0; h < Ints::held; ++h) {
      if (Ints::row(worker, h) >= size || !Ints::is_first_lane(worker)) break;
      if (best_two.second[h] > limit[h]) {
        write(row[h], {squared[h], index[h]});
      } else {
        ambiguous |= 1 << Ints::row(worker, h);
      }
    }

    for (ambiguous = worker.sum_of_lanes(ambiguous); ambiguous != 0; ambiguous &= ambiguous - 1) {
      const int r = Kokkos::Experimental::countr_zero_builtin(static_cast<unsigned>(ambiguous));
      // Indexing by a variable would move the states out of a GPU's registers.
      Screened state = states[0];
      SHOAL_UNROLL
      for (int other = 1; other < Rows; ++other) {
        if (other == r) state = states[other];
      }
      const int own_row = row.everywhere(r);
      const float own_limit = limit.everywhere(r);
      CentreCandidate best{squared.everywhere(r), index.everywhere(r)};
      best = own_limit < infinity<float> ? job.resolve(worker, first + r, state, own_limit, best)
                                         : search_exactly(worker, own_row);
      if (worker.leads()) write(own_row, best);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(int row, CentreCandidate best) const {
    if (nearest.improve_from >= 0) {
      if (!(best.squared_distance < nearest.squared_distance[row])) return;
      best.index += nearest.improve_from;
    }
    nearest.index[row] = best.index;
    if (nearest.squared_distance != nullptr) nearest.squared_distance[row] = best.squared_distance;
  }
};

}  // namespace shoal::detail::inline SHOAL_ABI
