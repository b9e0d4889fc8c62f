// This is the kernel of the pruned search, which cells.hpp explains. A team sorts its share of the
// rows by their nearest pivots, so that the rows of a register tile need the same few cells. A
// row's *home* is the cell of its nearest pivot.

#include <algorithm>
#include <shoal/detail/scheduler.hpp>

#include "routing.hpp"

namespace shoal::detail::inline SHOAL_ABI {
namespace {

using Columns = CellTable::Columns;

/// Points to the number of distances (columns times rows) that all searches have swept in cells,
/// and to a mailbox in which the host can see a recent value of it.
struct SweepCount {
  std::int64_t* total;
  std::int64_t* posted;
};

/// Holds a team's rows sorted by home cell, in scratch memory. A *member* is the index of a row
/// among the team's rows before sorting, and a *position* is its index afterwards.
struct SortedRows {
  int* start;                 ///< by cell: its first position; then the counts of rows and of tiles
  int* row;                   ///< by position: the row of the points
  float* pivot_squared;       ///< by member: the squared distance to its pivot
  std::uint16_t* home;        ///< by member: its home cell
  std::uint16_t* place;       ///< by member: its index among the rows of its cell
  std::uint16_t* member;      ///< by position: the member
  std::uint16_t* tile_start;  ///< by tile: its first position

  KOKKOS_FUNCTION static int bytes(int rows, int cells) { return 4 * (cells + 2) + 16 * rows + 8; }

  KOKKOS_FUNCTION SortedRows(const TeamMember& team, int rows, int cells)
      : start(static_cast<int*>(team.team_scratch(0).get_shmem_aligned(bytes(rows, cells) - 8, 4))),
        row(start + cells + 2),
        pivot_squared(reinterpret_cast<float*>(row + rows)),
        home(reinterpret_cast<std::uint16_t*>(pivot_squared + rows)),
        place(home + rows),
        member(place + rows),
        tile_start(member + rows) {}
};

/// This job screens one tile of rows that share a pivot, by differences in float.
template <class T>
struct CellScreen : SquaredDifferences<float> {
  ExactChoice<T> exact;
  const Screen& screen;
  const CellTable& table;
  float error;
  /// No row of the tile, nor any centre that can be nearest to one, is further from the origin.
  float radius = 0;
  ShiftedRows<T> shifted{exact.rows, screen.origin};

  KOKKOS_FORCEINLINE_FUNCTION static void fold(Screened& state, int column, Pack<float> squared) {
    state.offer(column, squared);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int loose_end() const {
    return screen.places.first_loose + exact.count - screen.places.placed;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int centre_of(int column) const {
    const int loose = column - screen.places.first_loose;
    return loose < 0 ? table.centre_of[column] : screen.places.placed + loose;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float scale(int /*index*/) const {
    return radius < float_range ? radius : infinity<float>;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float limit(float value, float extent,
                                                        double /*squared*/) const {
    return limit_of_differences(Kokkos::sqrt(value), extent, error);
  }

  [[nodiscard]] KOKKOS_FUNCTION CentreCandidate resolve(const Worker& worker, std::int64_t member,
                                                        const Screened& state, float limit,
                                                        CentreCandidate best) const {
    const auto if_any = [&](int column) { return column < loose_end() ? centre_of(column) : -1; };
    return exact.template settle<Columns>(worker, exact.rows[member], state, limit, loose_end(),
                                          if_any, best);
  }

  /// Returns the first cell after `last`, other than `home`, that may have a centre within `reach`
  /// of the pivot of `home`. If there is none, it returns the number of cells.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int next_cell(const Worker& worker, int home, int last,
                                                          float reach) const {
    for (int first = (last + 1) / Columns::group * Columns::group; first < table.cells;
         first += Columns::group) {
      const int own = first + worker.lane();
      const Pack<int> cells = count_from<float>(own);
      const Pack<int> none = splat(largest<int>);
      const Pack<float> beyond = load<float>(screen.places.slack + own) + reach;
      Pack<int> needed =
          load<float>(table.gaps_of(home) + own) > beyond * (1 + 8 * error) ? none : cells;
      needed = cells > last ? needed : none;
      const int next =
          worker.least_of_lanes(join_elements<int>(cells != home ? needed : none, Lesser{}));
      if (next != largest<int>) return next;
    }
    return table.cells;
  }
};

template <int Rows, class T>
struct CellSearch {
  using Staged = CellTile<Rows>;
  static constexpr int workers = Tuning::cell_workers;
  static constexpr int threads = workers * Traits::lanes;

  ExactChoice<T> exact;
  Screen screen;
  CellTable table;
  float error;
  int team_rows;
  SweepCount count;

  [[nodiscard]] int scratch_bytes() const {
    return workers * Staged::bytes(table.pivots.dims) + Traits::load_bytes +
           SortedRows::bytes(team_rows, table.cells);
  }

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    const Worker worker(team, workers);
    float* const staged = Staged::scratch(team, workers, table.pivots.dims);
    const SortedRows sorted(team, team_rows, table.cells);
    const int first = team.league_rank() * team_rows;
    const int size = Kokkos::min(exact.rows.size - first, team_rows);

    const int tiles = sort_by_cell(team, worker, staged, first, size, sorted);
    std::int64_t swept = 0;
    for (int t = team.team_rank(); t < tiles; t += workers) {
      swept += search_tile(worker, staged, sorted, sorted.tile_start[t]);
    }
    if (!worker.leads()) return;
    Kokkos::atomic_add(count.total, swept);
    if (team.league_rank() == 0 && team.team_rank() == 0)
      post(count.posted, Kokkos::atomic_load(count.total));
  }

  /// Sorts the team's rows by home cell, cuts each cell's rows into tiles, and returns the number
  /// of tiles.
  KOKKOS_FORCEINLINE_FUNCTION int sort_by_cell(const TeamMember& team, const Worker& worker,
                                               float* staged, int first, int size,
                                               const SortedRows& sorted) const {
    const int thread = team.team_rank() * Traits::lanes + worker.lane();
    for (int c = thread; c < table.cells; c += threads) sorted.start[c] = 0;
    const Routing<T> routing{{}, {exact.rows, screen.origin}, table, true};
    for (int i = team.team_rank() * Rows; i < size; i += workers * Rows) {
      const int count = Kokkos::min(size - i, int{Rows});
      Staged tile(worker, staged, first + i, count);
      routing.template route<Rows>(worker, tile, count, [&](int r, int home, float squared) {
        sorted.home[i + r] = static_cast<std::uint16_t>(home);
        sorted.pivot_squared[i + r] = squared;
      });
    }
    barrier_of<threads>(team);
    for (int i = thread; i < size; i += threads) {
      sorted.place[i] = static_cast<std::uint16_t>(SoloTeam::add(sorted.start[sorted.home[i]], 1));
    }
    barrier_of<threads>(team);
    if (thread == 0) {
      int position = 0;
      int tiles = 0;
      for (int c = 0; c < table.cells; ++c) {
        const int end = position + sorted.start[c];
        sorted.start[c] = position;
        for (; position < end; position = Kokkos::min(position + Rows, end)) {
          sorted.tile_start[tiles++] = static_cast<std::uint16_t>(position);
        }
      }
      sorted.start[table.cells] = position;
      sorted.start[table.cells + 1] = tiles;
    }
    barrier_of<threads>(team);
    for (int i = thread; i < size; i += threads) {
      const int position = sorted.start[sorted.home[i]] + sorted.place[i];
      sorted.member[position] = static_cast<std::uint16_t>(i);
      sorted.row[position] = exact.rows[first + i];
    }
    barrier_of<threads>(team);
    return sorted.start[table.cells + 1];
  }

  /// Sweeps the rows' home cell, the loose centres, and then the cells that cannot be ruled out.
  /// Returns the number of distances in cells, which leaves out the loose centres.
  KOKKOS_FORCEINLINE_FUNCTION int search_tile(const Worker& worker, float* staged,
                                              const SortedRows& sorted, int first) const {
    const int home = sorted.home[sorted.member[first]];
    const int size = Kokkos::min(sorted.start[home + 1] - first, int{Rows});
    const RowSet<T> rows{exact.rows.points, sorted.row, first + size};
    CellScreen<T> job{{}, {rows, exact.centres, exact.count, exact.nearest}, screen, table, error};
    Staged tile(worker, staged, first, size);
    Screened states[Rows];

    int begin = table.first[home];
    int end = table.end[home];
    int columns = 0;
    float reach = 0;
    constexpr int at_home = -2;
    constexpr int at_loose = -1;
    for (int cell = at_home;;) {
      tile.sweep(job, screen.cell_panel(), begin, end, states);
      if (cell != at_loose) columns += Columns::padded(end - begin);
      if (cell == at_home) {
        cell = at_loose;
        begin = screen.places.first_loose;
        end = job.loose_end();
        if (begin < end) continue;
      }
      if (cell == at_loose) {
        reach = reach_of(worker, tile, sorted, states);
        job.radius = table.norm[home] + reach;
        // Widen the reach to cover the rounding of the sums and of the coordinates, and underflow.
        reach = reach * (1 + 8 * error) + 0x1p-20F * job.radius + 1e-17F;
      }
      cell = job.next_cell(worker, home, cell, reach);
      if (cell >= table.cells) break;
      begin = table.first[cell];
      end = table.end[cell];
    }
    if (exact.nearest.index != nullptr) job.exact.conclude(worker, first, size, states, job);
    return columns * size;
  }

  /// Returns how far from the pivot a centre can be, and still be nearer to some row of the tile
  /// than that row's best centre so far.
  KOKKOS_FORCEINLINE_FUNCTION static float reach_of(const Worker& worker, const Staged& tile,
                                                    const SortedRows& sorted,
                                                    const Screened (&states)[Rows]) {
    using Floats = ByRow<float, Rows>;
    float least[Rows];
    least_by_row(worker, least, [&](int r) { return states[r].best.value; });
    const Floats nearest = Floats::of(worker, least);
    Floats reach;
    SHOAL_UNROLL
    for (int h = 0; h < Floats::held; ++h)
      reach[h] = sorted.pivot_squared[sorted.member[tile.row(Floats::row(worker, h))]];
    SHOAL_ACROSS_ROWS
    for (int h = 0; h < Floats::held; ++h)
      reach[h] = Kokkos::sqrt(reach[h]) + Kokkos::sqrt(nearest[h]);
    // Non-negative floats sort as their bits do, so an integer reduction finds the greatest.
    int most = 0;
    SHOAL_UNROLL
    for (int h = 0; h < Floats::held; ++h)
      most = Kokkos::max(most, Kokkos::bit_cast<int>(reach[h]));
    return Kokkos::bit_cast<float>(largest<int> - worker.least_of_lanes(largest<int> - most));
  }
};

template <int Rows, class T>
void launch(const ExecutionSpace& exec, const CellSearch<Rows, T>& kernel) {
  using Policy = Kokkos::TeamPolicy<
      ExecutionSpace, LightWeight,
      Kokkos::LaunchBounds<Tuning::cell_workers * Traits::lanes,
                           Traits::resident_teams * Traits::workers / Tuning::cell_workers>>;
  const auto teams = static_cast<int>(divide_up(kernel.exact.rows.size, kernel.team_rows));
  Kokkos::parallel_for("shoal::nearest::search_cells",
                       Policy(ThreadGrant(exec).space(), teams, Tuning::cell_workers, Traits::lanes)
                           .set_scratch_size(0, Kokkos::PerTeam(kernel.scratch_bytes())),
                       kernel);
}

}  // namespace

template <class T>
void Cells::search(const RowSet<T>& rows, PaddedRows centres, int count, const Screen& screen,
                   const Nearest& nearest) const {
  // Give the teams equal shares of the rows, in as few full waves of teams as can hold them.
  const std::int64_t at_once = teams_at_once(exec_);
  const std::int64_t teams = divide_up(rows.size, at_once * Tuning::cell_rows) * at_once;
  const int team_rows = round_up(static_cast<int>(divide_up(rows.size, teams)), 8);
  const ExactChoice<T> exact{rows, centres, count, nearest};
  const float error = screen_error(dims_);
  // With few rows in each cell, tall tiles would be mostly empty.
  if (team_rows < 4 * cells_) {
    launch(exec_, CellSearch<2, T>{
                      exact, screen, table(), error, team_rows, {swept_.data(), posted_.slot()}});
  } else {
    launch(exec_, CellSearch<Traits::tile_rows, T>{
                      exact, screen, table(), error, team_rows, {swept_.data(), posted_.slot()}});
  }
}

template void Cells::search(const RowSet<float>&, PaddedRows, int, const Screen&,
                            const Nearest&) const;
template void Cells::search(const RowSet<double>&, PaddedRows, int, const Screen&,
                            const Nearest&) const;

}  // namespace shoal::detail::inline SHOAL_ABI
