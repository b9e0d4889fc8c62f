#pragma once

// This is the distance primitive. A worker stages a few rows in scratch memory, and computes their
// distances to a panel of columns in register tiles. Each distance is at once *folded* into a small
// state for its row, such as a minimum or a sum, so no matrix of distances is stored.
//
// A *job* is a type that says what to compute:
//
//   using Value = float or double;
//   struct State;                                    one lane's part of one row's fold
//   Value coordinate(row, k);                        the row side
//   Pack<Value> origin(column);                      a sum before its first term
//   Pack<Value> add(sum, a, b);                      one coordinate's term
//   State start(row);
//   void fold(State&, column, Pack<Value> sums);     columns rise; those past the end are infinite
//   void finish(worker, row, State&);                joins the lanes, and writes the result
//
// In place of finish(), a job may have `finish_rows(worker, first_row, count, State (&)[Rows])`,
// which takes all rows of a tile.
//
// A job may have `ColumnRange columns(row)`, whose ends must rise with the rows. A tile is then
// swept only over the groups that its rows need, but fold() still sees the columns of the tile's
// other rows.
//
// If a job has `review(worker, row, State&, column_of, Pack<Value> (&)[Packs])`, all lanes call it
// together after the folds of each register tile.

#include <shoal/detail/tile.hpp>
#include <shoal/metrics.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Provides origin() and add() for a job whose sums are squared Euclidean distances.
template <class T>
struct SquaredDifferences {
  using Value = T;
  KOKKOS_FORCEINLINE_FUNCTION static Pack<T> origin(int /*column*/) { return Pack<T>{}; }
  KOKKOS_FORCEINLINE_FUNCTION static Pack<T> add(Pack<T> sum, Pack<T> a, Pack<T> b) {
    return SquaredEuclidean::add(sum, b, a);  // in this order, a CPU's subtraction broadcasts `a`
  }
};

/// Keeps the least value that is folded into it, and its column, with ties to the lowest column.
template <class T>
struct Least {
  using Index = IndexOf<T>;
  static constexpr Index none = largest<std::int32_t>;

  Pack<T> value = splat(infinity<T>);
  Pack<Index> column = splat(none);

  KOKKOS_FORCEINLINE_FUNCTION void offer(int first_column, Pack<T> offered) {
    column = offered < value ? count_from<T>(first_column) : column;
    value = Lesser{}(offered, value);
  }

  struct Result {
    T value;
    int column;  ///< -1 if nothing finite was offered
  };
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Result result(const Worker& worker) const {
    const T least = worker.min<T>(value);
    const Index at = worker.min<Index>(value == least ? column : splat(none));
    return {least, least < infinity<T> ? static_cast<int>(at) : -1};
  }
};

/// Keeps the values of the columns whose rank is above the row's, and makes the others infinite.
/// Here a rank is any score of a point. Where two are equal, the point with the lower index counts
/// as above.
KOKKOS_FORCEINLINE_FUNCTION Pack<double> where_ranked_above(Pack<double> values, Pack<double> ranks,
                                                            Pack<std::int64_t> indices,
                                                            double row_rank, int row_index) {
  const Pack<double> none = splat(infinity<double>);
  const Pack<double> if_tied = indices < row_index ? values : none;
  return ranks > row_rank ? values : (ranks == row_rank ? if_tied : none);
}

struct ColumnRange {
  int first = 0;
  int end = 0;
};

template <int Rows, class Job>
struct TileKernel {
  using Columns = Panel<typename Job::Value>;
  using Staged = RegisterTile<Rows, Columns, Traits::staged_bytes>;

  std::int64_t rows;
  Columns panel;
  int columns;
  int slices;
  Job job;

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    const Worker worker(team);
    const bool whole = slices == 1;
    const int slice = whole ? 0 : static_cast<int>(worker.rank()) % slices;
    const std::int64_t first_row =
        (whole ? worker.rank() : static_cast<int>(worker.rank()) / slices) * Rows;
    if (first_row >= rows) return;
    const int size = static_cast<int>(Kokkos::min<std::int64_t>(rows - first_row, Rows));
    Staged tile(worker, Staged::scratch(team, Traits::workers, panel.dims), first_row, size);

    typename Job::State states[Rows];
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) states[r] = job.start(tile.row(r));
    ColumnRange all{0, columns};
    if constexpr (requires { job.columns(first_row); }) {
      all = {job.columns(first_row).first / Columns::group * Columns::group,
             job.columns(first_row + size - 1).end};
    }
    const int width =
        whole ? columns : Columns::padded((all.end - all.first + slices - 1) / slices);
    const int first = all.first + slice * width;
    tile.sweep(job, panel, first, Kokkos::min(first + width, all.end), states);

    if constexpr (requires { job.finish_rows(worker, first_row, size, states); }) {
      job.finish_rows(worker, first_row, size, states);
    } else {
      for (int r = 0; r < Rows && r < size; ++r) job.finish(worker, first_row + r, states[r]);
    }
  }
};

template <int Rows, class Job>
void launch_tiles(const char* label, const ExecutionSpace& exec,
                  const TileKernel<Rows, Job>& kernel) {
  launch_staged(label, exec, divide_up(kernel.rows, Rows) * kernel.slices,
                TileKernel<Rows, Job>::Staged::bytes(kernel.panel.dims), kernel);
}

/// Returns into how many slices to cut the columns, so that few rows still give a GPU enough
/// workers.
template <class T>
int slices_for(std::int64_t rows, int columns) {
  if (rows == 0) return 1;
  const std::int64_t wanted = Traits::few_rows / rows;
  return static_cast<int>(
      std::max<std::int64_t>(std::min(wanted, divide_up(columns, Panel<T>::group)), 1));
}

/// With fewer rows than this, a job gets short tiles.
template <class Job>
inline constexpr int few_rows_for = Traits::few_rows;

/// Folds each of `rows` rows over the first `columns` columns of a panel. With several slices, the
/// columns are divided among that many workers, and each of them calls finish() for the row.
template <class Job>
void fold_distances(const char* label, const ExecutionSpace& exec, std::int64_t rows,
                    Panel<typename Job::Value> panel, int columns, const Job& job, int slices = 1) {
  if (rows == 0) return;
  if (rows < few_rows_for<Job>) {
    launch_tiles(label, exec,
                 TileKernel<Traits::short_tile_rows, Job>{rows, panel, columns, slices, job});
  } else {
    launch_tiles(label, exec,
                 TileKernel<Traits::tile_rows, Job>{rows, panel, columns, slices, job});
  }
}

}  // namespace shoal::detail::inline SHOAL_ABI
