#pragma once

// The distance primitive: distances in tiles, then a fold. A worker stages a few rows in scratch
// memory, and sweeps them over a panel of columns in register tiles. No distance is stored.
//
// A job says what to compute:
//
//   using Value = float or double;
//   struct State;                                    one lane's part of one row's fold
//   Value coordinate(row, k);                        the row side
//   Pack<Value> origin(column);                      a sum before its first term
//   Pack<Value> add(sum, a, b);                      one coordinate's term
//   State start(row);
//   void fold(State&, column, Pack<Value> sums);     columns rise; those past the end are infinite
//   void finish(worker, row, State&);                joins the lanes, and writes the result

#include <shoal/detail/panel.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// The origin and the terms of a squared Euclidean distance, for a job to inherit.
template <class T>
struct SquaredDifferences {
  using Value = T;
  KOKKOS_FORCEINLINE_FUNCTION static Pack<T> origin(int /*column*/) { return Pack<T>{}; }
  KOKKOS_FORCEINLINE_FUNCTION static Pack<T> add(Pack<T> sum, Pack<T> a, Pack<T> b) {
    return sum + (a - b) * (a - b);
  }
};

/// A fold's least value and its column, with ties to the lowest column.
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

/// Makes the sums of columns from `end` on infinite.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T> mask_columns(Pack<T> sums, int column, int end) {
  return count_from<T>(column) < end ? sums : splat(infinity<T>);
}

/// Keeps the values of the columns whose rank is above a row's, and makes the others infinite. Of
/// two equal ranks, the lower index is above.
KOKKOS_FORCEINLINE_FUNCTION Pack<double> where_ranked_above(Pack<double> values, Pack<double> ranks,
                                                            Pack<std::int64_t> indices,
                                                            double row_rank, int row_index) {
  const Pack<double> none = splat(infinity<double>);
  const Pack<double> if_tied = indices < row_index ? values : none;
  return ranks > row_rank ? values : (ranks == row_rank ? if_tied : none);
}

template <int Rows, class Job>
struct TileKernel {
  using T = typename Job::Value;
  using State = typename Job::State;
  static constexpr int run = Panel<T>::run;
  static constexpr int group = Panel<T>::group;
  static constexpr int max_depth = Traits::staged_bytes / int{sizeof(T)};
  // A GPU reads one coordinate of several rows with a wide load; a CPU stages a row with one.
  static constexpr int row_step = Traits::gpu ? 1 : max_depth;
  static constexpr int depth_step = Traits::gpu ? Rows : 1;
  static constexpr int row_run = Traits::gpu ? (Rows < run ? Rows : run) : 1;

  struct alignas(Traits::load_bytes) ColumnRun {
    Pack<T> packs[run];
  };
  struct alignas(row_run * sizeof(T)) RowRun {
    T values[row_run];
  };

  std::int64_t rows;
  Panel<T> panel;
  int columns;
  Job job;

  [[nodiscard]] KOKKOS_FUNCTION int staged_size() const {
    return Rows * (Traits::gpu ? round_up(Kokkos::min(panel.dims, int{max_depth}), 4) : max_depth);
  }
  [[nodiscard]] KOKKOS_FUNCTION int scratch_bytes() const {
    return Traits::workers * staged_size() * int{sizeof(T)};
  }

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    const Worker worker(team);
    const std::int64_t first_row = worker.rank() * Rows;
    if (first_row >= rows) return;
    T* const staged = static_cast<T*>(team.team_scratch(0).get_shmem_aligned(scratch_bytes(),
                                                                             Traits::load_bytes)) +
                      team.team_rank() * staged_size();

    State states[Rows];
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) states[r] = job.start(Kokkos::min(first_row + r, rows - 1));

    int column = 0;
    for (; column + (Traits::tile_loads - 1) * group < columns;
         column += Traits::tile_loads * group) {
      tile<Traits::tile_loads>(worker, staged, first_row, column, states);
    }
    for (; column < columns; column += group) tile<1>(worker, staged, first_row, column, states);

    for (int r = 0; r < Rows && first_row + r < rows; ++r) {
      job.finish(worker, first_row + r, states[r]);
    }
  }

  /// The last tile repeats the last row.
  KOKKOS_FORCEINLINE_FUNCTION void stage(const Worker& worker, T* staged, std::int64_t first_row,
                                         int first_k, int depth) const {
    worker.barrier();
    // A GPU needs the loads of several rows in flight; a CPU vectorises along one.
    constexpr int together = Traits::gpu ? Rows : 1;
    for (int first = 0; first < Rows; first += together) {
      for (int k = worker.lane(); k < depth; k += Worker::lanes) {
        T values[together];
        SHOAL_UNROLL
        for (int r = 0; r < together; ++r) {
          values[r] = job.coordinate(Kokkos::min(first_row + first + r, rows - 1), first_k + k);
        }
        SHOAL_UNROLL
        for (int r = 0; r < together; ++r)
          staged[(first + r) * row_step + k * depth_step] = values[r];
      }
    }
    worker.barrier();
  }

  template <int Loads>
  KOKKOS_FORCEINLINE_FUNCTION void tile(const Worker& worker, T* staged, std::int64_t first_row,
                                        int first_column, State (&states)[Rows]) const {
    const int own = first_column + worker.lane() * Panel<T>::lane_columns;
    const auto column_of = [own](int p) { return own + p / run * group + p % run; };

    Pack<T> sums[Loads * run][Rows];
    SHOAL_UNROLL
    for (int p = 0; p < Loads * run; ++p) {
      SHOAL_UNROLL
      for (int r = 0; r < Rows; ++r) sums[p][r] = job.origin(column_of(p));
    }
    for (int first_k = 0; first_k < panel.dims; first_k += max_depth) {
      const int depth = Kokkos::min(panel.dims - first_k, int{max_depth});
      if (first_column == 0 || depth < panel.dims) stage(worker, staged, first_row, first_k, depth);
      add_terms<Loads>(staged, panel.column(own) + std::int64_t{first_k} * group, depth, sums);
    }

    if (first_column + Loads * group > columns) {
      SHOAL_UNROLL
      for (int p = (Loads - 1) * run; p < Loads * run; ++p) {
        SHOAL_UNROLL
        for (int r = 0; r < Rows; ++r) {
          sums[p][r] = mask_columns<T>(sums[p][r], column_of(p), columns);
        }
      }
    }
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      SHOAL_UNROLL
      for (int p = 0; p < Loads * run; ++p) job.fold(states[r], column_of(p), sums[p][r]);
    }
  }

  template <int Loads>
  KOKKOS_FORCEINLINE_FUNCTION void add_terms(const T* staged, const T* own, int depth,
                                             Pack<T> (&sums)[Loads * run][Rows]) const {
    const std::int64_t group_step = std::int64_t{panel.dims} * group;
    SHOAL_PIPELINE
    for (int k = 0; k < depth; ++k) {
      ColumnRun b[Loads];
      SHOAL_UNROLL
      for (int l = 0; l < Loads; ++l) {
        b[l] = *reinterpret_cast<const ColumnRun*>(own + l * group_step + k * group);
      }
      SHOAL_UNROLL
      for (int first = 0; first < Rows; first += row_run) {
        const auto a = *reinterpret_cast<const RowRun*>(staged + first * row_step + k * depth_step);
        SHOAL_UNROLL
        for (int r = 0; r < row_run; ++r) {
          SHOAL_UNROLL
          for (int p = 0; p < Loads * run; ++p) {
            Pack<T>& sum = sums[p][first + r];
            sum = job.add(sum, splat(a.values[r]), b[p / run].packs[p % run]);
          }
        }
      }
    }
  }
};

template <int Rows, class Job>
void launch_tiles(const char* label, const ExecutionSpace& exec,
                  const TileKernel<Rows, Job>& kernel) {
  const int bytes = kernel.scratch_bytes() + Traits::load_bytes;  // with room to align
  Kokkos::parallel_for(
      label,
      worker_policy(exec, divide_up(kernel.rows, Rows)).set_scratch_size(0, Kokkos::PerTeam(bytes)),
      kernel);
}

/// Folds each of `rows` rows over the first `columns` columns of a panel.
template <class Job>
void fold_distances(const char* label, const ExecutionSpace& exec, std::int64_t rows,
                    Panel<typename Job::Value> panel, int columns, const Job& job) {
  if (rows == 0) return;
  if (rows < Traits::few_rows) {
    launch_tiles(label, exec, TileKernel<Traits::short_tile_rows, Job>{rows, panel, columns, job});
  } else {
    launch_tiles(label, exec, TileKernel<Traits::tile_rows, Job>{rows, panel, columns, job});
  }
}

}  // namespace shoal::detail::inline SHOAL_ABI
