// This file builds the cells of a pruned search: it chooses the pivots, assigns each centre to a
// cell, and measures the gaps. cells.hpp defines these terms.

#include "cells.hpp"

#include <algorithm>
#include <shoal/detail/scheduler.hpp>
#include <shoal/random.hpp>

#include "routing.hpp"

namespace shoal::detail::inline SHOAL_ABI {
namespace {

using Columns = CellTable::Columns;

int sample_size(int count) { return std::clamp(4 * Cells::most_cells(count), 256, 1024); }

/// Reads the sample from which pivots are drawn, which alternates between evenly spaced centres and
/// rows. With rows alone, all centres far from the rows would share one cell. With centres alone,
/// the pivots would not favour the places that are searched.
template <class T>
struct PivotSample {
  RowSet<T> rows;
  PaddedRows centres;
  int count;
  int size;
  Screen screen;

  KOKKOS_FUNCTION float operator()(std::int64_t s, int k) const {
    return screen.coordinate(s % 2 == 0 ? centres.row(s * count / size)[k]
                                        : rows.points.row(rows[s * rows.size / size])[k],
                             k);
  }
};

/// Stores the squared distances among a panel's columns.
struct SampleDistances : SquaredDifferences<float> {
  struct State {
    float* row;
  };

  Panel<float> panel;
  float* matrix;
  int stride;

  [[nodiscard]] KOKKOS_FUNCTION float coordinate(std::int64_t s, int k) const {
    return panel.column(static_cast<int>(s))[std::int64_t{k} * Panel<float>::group];
  }
  [[nodiscard]] KOKKOS_FUNCTION State start(std::int64_t s) const { return {matrix + s * stride}; }
  /// Stores zero for padding and for a point that is not finite, so that neither is favoured as a
  /// pivot.
  KOKKOS_FUNCTION static void fold(const State& state, int column, Pack<float> squared) {
    store(state.row + column, squared < infinity<float> ? squared : Pack<float>{});
  }
  KOKKOS_FUNCTION static void finish(const Worker& /*worker*/, std::int64_t /*s*/,
                                     const State& /*state*/) {}
};

/// A sample point's weight in the draw is its squared distance times a random factor.
struct DrawWeight {
  Pack<float> squared;  ///< the squared distance to the nearest pivot so far
  Pack<float> factor;   ///< negative, so that the least product wins the draw
};

/// Draws pivots as k-means++ does: a point's chance grows with its squared distance from the pivots
/// so far. `matrix` holds the sample's squared distances, followed by two rows of work space. The
/// first pivot is a centre, and so is never a NaN. left[p] is set to the sum of the squared
/// distances to the nearest pivot, once pivot p is drawn.
void draw_pivots(const ExecutionSpace& exec, float* matrix, int size, int stride, int wanted,
                 int* chosen, float* left) {
  for_each_worker(
      "shoal::nearest::draw_pivots", exec, 1, KOKKOS_LAMBDA(const Worker& worker, int) {
        float* const uncovered = matrix + std::int64_t{size} * stride;
        float* const factor = uncovered + stride;
        worker.each(stride, [&](int s) {
          uncovered[s] = largest<float>;
          factor[s] = 1 / Kokkos::log(static_cast<float>(Random(0).uniform(s)) * (1 - 0x1p-20F));
        });
        for (int p = 0, pivot = 0; p < wanted; ++p) {
          if (worker.leads()) chosen[p] = pivot;
          Least<float> next;
          Pack<float> sum{};
          constexpr int step = pack_size<float>;
          const float* const from_pivot = matrix + std::int64_t{pivot} * stride;
          fetch_ahead<16>(
              worker.lane() * step, stride, Worker::lanes * step,
              [&](int s) {
                return DrawWeight{Lesser{}(load<float>(from_pivot + s), load<float>(uncovered + s)),
                                  load<float>(factor + s)};
              },
              [&](int s, const DrawWeight& weight) {
                store(uncovered + s, weight.squared);
                sum += weight.squared;
                next.offer(s, weight.squared * weight.factor);
              });
          const auto total = worker.sum<float>(sum);
          if (worker.leads()) left[p] = total;
          pivot = Kokkos::max(next.result(worker).column, 0);
        }
      });
}

/// Finds each centre's cell.
struct FindCells {
  using Staged = CellTile<Traits::short_tile_rows>;

  Routing<double> routing;
  int* cell;

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    constexpr int rows = Traits::short_tile_rows;
    const Worker worker(team);
    const auto first = static_cast<int>(worker.rank()) * rows;
    const int size = Kokkos::min(routing.shifted.rows.size - first, int{rows});
    if (size <= 0) return;
    Staged tile(worker, Staged::scratch(team, Traits::workers, routing.table.pivots.dims), first,
                size);
    routing.template route<rows>(worker, tile, size,
                                 [&](int r, int home, float) { cell[first + r] = home; });
  }
};

/// Gives each cell a range of whole groups of columns, and each centre a column in it.
void lay_out(const ExecutionSpace& exec, const CellTable& table, const CellPlaces& places) {
  run_solo(
      "shoal::nearest::lay_out_cells", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        team.each(table.cells, [&](int c) { table.end[c] = 0; });
        team.each(places.first_loose, [&](int column) { table.centre_of[column] = -1; });
        team.each(places.placed,
                  [&](int j) { places.column[j] = SoloTeam::add(table.end[places.cell[j]], 1); });
        team.scan(
            table.cells, [&](int c) { return Columns::padded(table.end[c]); },
            [&](int c, std::int64_t first) {
              table.vacancy[c] = table.end[c] == 0 ? infinity<float> : 0;
              table.first[c] = static_cast<int>(first);
              table.end[c] += table.first[c];
              places.slack[c] = 0;
            });
        team.each(places.placed, [&](int j) {
          places.column[j] += table.first[places.cell[j]];
          table.centre_of[places.column[j]] = j;
          places.moved[j] = 0;
        });
        team.scan(
            places.first_loose, [&](int column) { return table.centre_of[column] < 0 ? 0 : 1; },
            [&](int column, std::int64_t n) {
              if (table.centre_of[column] >= 0) places.in_order[n] = table.centre_of[column];
            });
      });
}

/// Measures the gaps. A worker sweeps a few pivots over the centres of one cell at a time.
struct MeasureGaps : SquaredDifferences<float> {
  static constexpr int rows = Traits::short_tile_rows;
  using Staged = CellTile<rows>;

  CellTable table;
  Columns centres;

  [[nodiscard]] KOKKOS_FUNCTION float coordinate(std::int64_t pivot, int k) const {
    return table.pivots.column(static_cast<int>(pivot))[std::int64_t{k} * Columns::group];
  }
  KOKKOS_FORCEINLINE_FUNCTION static void fold(Pack<float>& least, int /*column*/,
                                               Pack<float> squared) {
    least = Lesser{}(squared, least);
  }

  [[nodiscard]] KOKKOS_FUNCTION int shares() const { return workers_for_loop(table.cells); }

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    const Worker worker(team);
    const auto rank = static_cast<int>(worker.rank());
    const int first = rank / shares() * rows;
    const int size = Kokkos::min(table.cells - first, int{rows});
    if (size <= 0) return;
    Staged tile(worker, Staged::scratch(team, Traits::workers, centres.dims), first, size);
    for (int cell = rank % shares(); cell < table.cells; cell += shares()) {
      Pack<float> least[rows];
      for (Pack<float>& pack : least)
        pack = splat(largest<float>);  // still a lower bound if a square overflows
      tile.sweep(*this, centres, table.first[cell], table.end[cell], least);
      float squared[rows];
      least_by_row(worker, squared, [&](int r) { return least[r]; });
      for (int r = 0; r < rows; ++r) {
        if (r < size && worker.leads()) table.gaps_of(first + r)[cell] = Kokkos::sqrt(squared[r]);
      }
    }
  }
};

template <class Kernel>
void launch(const char* label, const ExecutionSpace& exec, std::int64_t workers, int dims,
            const Kernel& kernel) {
  launch_staged(label, exec, workers, Kernel::Staged::bytes(dims), kernel);
}

}  // namespace

int Cells::usual_cells(int count) {
  return std::min(Columns::padded(std::max(static_cast<int>(std::sqrt(count)), 32)),
                  CellTable::max_cells);
}

int Cells::most_cells(int count) {
  return std::clamp(Columns::padded(count / 8), usual_cells(count),
                    std::min(4 * usual_cells(count), CellTable::max_cells));
}

int Cells::columns(int capacity) { return capacity + (most_cells(capacity) + 2) * Columns::group; }

Cells::Cells(const ExecutionSpace& exec, int capacity, int dims)
    : exec_(exec),
      dims_(dims),
      sample_(exec, "shoal::nearest::sample", sample_size(capacity), dims),
      sample_distances_(allocate<Vector<float>>(
          exec, "shoal::nearest::sample_distances",
          (sample_size(capacity) + 2) * Panel<float>::padded(sample_size(capacity)))),
      chosen_(allocate<Vector<int>>(exec, "shoal::nearest::chosen", most_cells(capacity))),
      uncovered_("shoal::nearest::uncovered", chosen_.size()),
      pivots_(zeros<Vector<float>>(exec, "shoal::nearest::pivots", chosen_.size() * dims)),
      cell_measures_(
          zeros<Matrix<float>>(exec, "shoal::nearest::cell_measures", 3, chosen_.size())),
      cell_ranges_(allocate<Matrix<int>>(exec, "shoal::nearest::cell_ranges", 2, chosen_.size())),
      gaps_(zeros<Vector<float>>(exec, "shoal::nearest::gaps", chosen_.size() * chosen_.size())),
      centre_of_(allocate<Vector<int>>(exec, "shoal::nearest::centre_of", columns(capacity))),
      centre_places_(allocate<Matrix<int>>(exec, "shoal::nearest::places", 3, capacity)),
      moved_(allocate<Vector<float>>(exec, "shoal::nearest::moved", capacity)),
      swept_(zeros<Vector<std::int64_t>>(exec, "shoal::nearest::swept", 1)),
      posted_("shoal::nearest::posted") {}

CellTable Cells::table() const {
  return {cells_,
          {pivots_.data(), dims_},
          row_of(cell_measures_, 0),
          row_of(cell_measures_, 1),
          row_of(cell_ranges_, 0),
          row_of(cell_ranges_, 1),
          gaps_.data(),
          centre_of_.data()};
}

CellPlaces Cells::places() const {
  return {placed_,
          first_loose_,
          row_of(centre_places_, 0),
          row_of(centre_places_, 1),
          row_of(centre_places_, 2),
          moved_.data(),
          row_of(cell_measures_, 2)};
}

template <class T>
void Cells::choose_pivots(const RowSet<T>& rows, PaddedRows centres, int count,
                          const Screen& screen) {
  const int size = sample_size(count);
  const int stride = Panel<float>::padded(size);
  sample_.fill(exec_, size, PivotSample<T>{rows, centres, count, size, screen});
  const SampleDistances sample{{}, sample_.panel(), sample_distances_.data(), stride};
  fold_distances("shoal::nearest::sample_distances", exec_, size, sample.panel, size, sample,
                 slices_for<float>(size, size));
  int* const chosen = chosen_.data();
  draw_pivots(exec_, sample.matrix, size, stride, most_cells(count), chosen, uncovered_.data());

  const CellTable own = table();
  for_each_worker(
      "shoal::nearest::set_pivots", exec_, most_cells(count),
      KOKKOS_LAMBDA(const Worker& worker, int p) {
        own.pivots.set(worker, p, [&](int k) { return sample.coordinate(chosen[p], k); });
        float squares = 0;
        for (int k = worker.lane(); k < own.pivots.dims; k += Worker::lanes) {
          squares += sample.coordinate(chosen[p], k) * sample.coordinate(chosen[p], k);
        }
        const float norm = Kokkos::sqrt(worker.sum<float>(splat(squares / pack_size<float>)));
        if (worker.leads()) own.norm[p] = norm;
      });
}

template void Cells::choose_pivots(const RowSet<float>&, PaddedRows, int, const Screen&);
template void Cells::choose_pivots(const RowSet<double>&, PaddedRows, int, const Screen&);

int Cells::useful(int cells) const {
  int fewer = cells;
  // Fewer pivots will do while they leave less than this multiple of the squared distances.
  constexpr float tolerance = 1.2F;
  while (fewer > 1 && uncovered_(fewer - 2) < tolerance * uncovered_(cells - 1)) --fewer;
  return fewer;
}

void Cells::place(PaddedRows centres, int count, int cells, const Screen& screen) {
  cells_ = cells;
  placed_ = count;
  first_loose_ = Columns::padded(count + cells * (Columns::group - 1));
  const Routing<double> routing{
      {}, {RowSet<double>{centres.points(count)}, screen.origin}, table(), false};
  launch("shoal::nearest::find_cells", exec_, divide_up(count, Traits::short_tile_rows), dims_,
         FindCells{routing, places().cell});
  lay_out(exec_, table(), places());
}

void Cells::measure_gaps(const Screen& screen) const {
  const MeasureGaps kernel{{}, table(), screen.cell_panel()};
  launch("shoal::nearest::measure_gaps", exec_,
         divide_up(cells_, MeasureGaps::rows) * kernel.shares(), dims_, kernel);
}

}  // namespace shoal::detail::inline SHOAL_ABI
