#pragma once

// This is the inner loop of the distance primitive that tiles.hpp describes. A *register tile* is a
// small block of sums, a few rows by a few groups of columns, that stays in registers while the
// terms of the coordinates are added to it.

#include <shoal/detail/lane_array.hpp>
#include <shoal/detail/panel.hpp>
#include <shoal/detail/rows.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Makes the sums of columns from `end` on infinite.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T> mask_columns(Pack<T> sums, int column, int end) {
  return count_from<T>(column) < end ? sums : splat(infinity<T>);
}

/// Describes rows in memory from which an origin is subtracted as they are staged. The origin must
/// be padded to whole packs of Stored, and Stored must represent it exactly. A job that has one of
/// these as its member `shifted` needs no coordinate().
template <class Stored>
struct ShiftedRows {
  RowSet<Stored> rows;
  const double* origin;
};

/// Stages a few of a job's rows in a worker's scratch memory, and *sweeps* them over a range of
/// columns, one register tile at a time. Rows over StagedBytes long are staged piece by piece.
template <int Rows, class Columns, int StagedBytes, int MostLoads = Traits::tile_loads>
class RegisterTile {
  using T = typename Columns::Value;
  static constexpr int run = Columns::run;
  static constexpr int group = Columns::group;
  static constexpr int max_depth = StagedBytes / int{sizeof(T)};
  using Layout = StagedLayout<T, Rows, max_depth>;
  static constexpr int row_step = Layout::row_step;
  static constexpr int depth_step = Layout::depth_step;
  static constexpr int row_run = Layout::row_run;

  struct alignas(run * sizeof(Pack<T>)) ColumnRun {
    Pack<T> packs[run];
  };
  struct alignas(row_run * sizeof(T)) RowRun {
    T values[row_run];
  };

 public:
  /// Returns the scratch memory that one worker needs.
  [[nodiscard]] KOKKOS_FUNCTION static int bytes(int dims) { return Layout::bytes(dims); }
  /// Takes that memory for all of a team's workers, and returns the caller's part.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static T* scratch(const TeamMember& team, int workers,
                                                              int dims) {
    void* const all =
        team.team_scratch(0).get_shmem_aligned(workers * bytes(dims), int{Traits::load_bytes});
    return static_cast<T*>(all) + team.team_rank() * (bytes(dims) / int{sizeof(T)});
  }

  KOKKOS_FORCEINLINE_FUNCTION RegisterTile(const Worker& worker, T* scratch, std::int64_t first_row,
                                           int size)
      : worker_(worker), staged_(scratch), first_row_(first_row), size_(size) {}

  /// Returns the job's row that is row r of the tile. A tile that is not full repeats its last row.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t row(int r) const {
    return first_row_ + Kokkos::min(r, size_ - 1);
  }

  /// Computes the sums of the rows with the columns in [first, end), and folds them into `states`.
  /// `first` must begin a group.
  template <class Job, class State>
  KOKKOS_FORCEINLINE_FUNCTION void sweep(const Job& job, Columns panel, int first, int end,
                                         State (&states)[Rows]) {
    int column = first;
    for (; column + (MostLoads - 1) * group < end; column += MostLoads * group) {
      step<MostLoads>(job, panel, column, end, states);
    }
    for (; column < end; column += group) step<1>(job, panel, column, end, states);
  }

 private:
  /// Holds Width consecutive coordinates of each row.
  template <int Width>
  struct StagedCoordinates {
    Pack<T, Width> rows[Rows];
  };

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void put(int k, const StagedCoordinates<Width>& piece) const {
    SHOAL_UNROLL
    for (int first = 0; first < Rows; first += row_run) {
      T* const to = staged_ + first * row_step + k * depth_step;
      if constexpr (row_run == 1) {
        store<T, Width>(to, piece.rows[first]);
      } else {
        RowRun values;
        SHOAL_UNROLL
        for (int r = 0; r < row_run; ++r) values.values[r] = piece.rows[first + r];
        *reinterpret_cast<RowRun*>(to) = values;
      }
    }
  }

  template <class Stored>
  KOKKOS_FORCEINLINE_FUNCTION void stage_rows(const ShiftedRows<Stored>& from, int first_k,
                                              int depth) const {
    constexpr int width = pack_size<Stored>;
    const Points<Stored>& points = from.rows.points;
    RowReader<Stored> readers[Rows];
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) readers[r] = RowReader<Stored>(points, from.rows[row(r)]);
    const bool more_follow =
        from.rows.list == nullptr && first_row_ + std::int64_t{3} * Rows <= from.rows.size;
    const std::int64_t two_tiles_on = more_follow ? 2 * Rows * points.row_stride : 0;

    fetch_ahead<(Rows > 2 ? 2 : 4)>(
        worker_.lane() * width, depth, Worker::lanes * width,
        [&](int k) {
          const Pack<Stored> origin = load<Stored>(from.origin + first_k + k);
          StagedCoordinates<width> piece;
          SHOAL_UNROLL
          for (int r = 0; r < Rows; ++r) {
            SHOAL_PREFETCH(readers[r].data + two_tiles_on + first_k + k);
            piece.rows[r] = convert<T, width>(
                readers[r].template from<Stored>(first_k + k, points.dims) - origin);
          }
          return piece;
        },
        [&](int k, const StagedCoordinates<width>& piece) { put(k, piece); });
  }

  template <class Job>
  KOKKOS_FORCEINLINE_FUNCTION void stage(const Job& job, int first_k, int depth) const {
    worker_.barrier();
    if constexpr (requires { job.shifted; }) {
      stage_rows(job.shifted, first_k, depth);
    } else {
      fetch_ahead<(Rows > 2 ? 1 : 4)>(
          worker_.lane(), depth, Worker::lanes,
          [&](int k) {
            StagedCoordinates<1> piece;
            SHOAL_UNROLL
            for (int r = 0; r < Rows; ++r) piece.rows[r] = job.coordinate(row(r), first_k + k);
            return piece;
          },
          [&](int k, const StagedCoordinates<1>& piece) { put(k, piece); });
    }
    worker_.barrier();
  }

  template <int Loads, class Job, class State>
  KOKKOS_FORCEINLINE_FUNCTION void step(const Job& job, Columns panel, int first_column, int end,
                                        State (&states)[Rows]) {
    const int own = first_column + worker_.lane() * Columns::lane_columns;
    const auto column_of = [own](int p) { return own + p / run * group + p % run; };

    // Staging comes before the sums are set up, so that a short row can use their registers.
    if (!is_staged_) stage(job, 0, Kokkos::min(panel.dims, int{max_depth}));
    is_staged_ = panel.dims <= max_depth;
    Pack<T> sums[Loads * run][Rows];
    SHOAL_UNROLL
    for (int p = 0; p < Loads * run; ++p) {
      SHOAL_UNROLL
      for (int r = 0; r < Rows; ++r) sums[p][r] = job.origin(column_of(p));
    }
    for (int first_k = 0;;) {
      const T* const coordinates = panel.column(own) + std::int64_t{first_k} * group;
      add_terms<Loads>(job, coordinates, panel.dims,
                       Kokkos::min(panel.dims - first_k, int{max_depth}), sums);
      first_k += max_depth;
      if (first_k >= panel.dims) break;
      stage(job, first_k, Kokkos::min(panel.dims - first_k, int{max_depth}));
    }

    if (first_column + Loads * group > end) {
      SHOAL_UNROLL
      for (int p = (Loads - 1) * run; p < Loads * run; ++p) {
        SHOAL_UNROLL
        for (int r = 0; r < Rows; ++r) sums[p][r] = mask_columns<T>(sums[p][r], column_of(p), end);
      }
    }
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      SHOAL_UNROLL
      for (int p = 0; p < Loads * run; ++p) job.fold(states[r], column_of(p), sums[p][r]);
    }
    Pack<T> row_sums[Loads * run];
    if constexpr (requires { job.review(worker_, first_row_, states[0], column_of, row_sums); }) {
      SHOAL_UNROLL
      for (int r = 0; r < Rows; ++r) {
        SHOAL_UNROLL
        for (int p = 0; p < Loads * run; ++p) row_sums[p] = sums[p][r];
        if (r < size_) job.review(worker_, first_row_ + r, states[r], column_of, row_sums);
      }
    }
  }

  template <int Loads, class Job>
  KOKKOS_FORCEINLINE_FUNCTION void add_terms(const Job& job, const T* own, int dims, int depth,
                                             Pack<T> (&sums)[Loads * run][Rows]) const {
    const std::int64_t group_step = std::int64_t{dims} * group;
    // A GPU has the loads of this many coordinates in flight, in registers that the sums leave
    // free.
    [[maybe_unused]] constexpr int in_flight =
        sizeof(ColumnRun) <= 8 ? 16 : (Rows > 2 ? 4 : 16 / Loads);
    SHOAL_PIPELINE_BY(in_flight)
    for (int k = 0; k < depth; ++k) {
      ColumnRun b[Loads];
      SHOAL_UNROLL
      for (int l = 0; l < Loads; ++l) {
        b[l] = *reinterpret_cast<const ColumnRun*>(own + l * group_step + k * group);
      }
      SHOAL_UNROLL
      for (int first = 0; first < Rows; first += row_run) {
        const auto a =
            *reinterpret_cast<const RowRun*>(staged_ + first * row_step + k * depth_step);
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

  const Worker& worker_;
  T* staged_;
  std::int64_t first_row_;
  int size_;
  bool is_staged_ = false;
};

/// Runs a kernel on that many workers, each with `bytes` of scratch memory for its RegisterTile.
template <class Kernel>
void launch_staged(const char* label, const ExecutionSpace& exec, std::int64_t workers, int bytes,
                   const Kernel& kernel) {
  const int team_bytes = Traits::workers * bytes + Traits::load_bytes;  // with room to align
  Kokkos::parallel_for(
      label, worker_policy(exec, workers).set_scratch_size(0, Kokkos::PerTeam(team_bytes)), kernel);
}

}  // namespace shoal::detail::inline SHOAL_ABI
