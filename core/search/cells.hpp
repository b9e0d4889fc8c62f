#pragma once

// A *pruned* search skips centres by the triangle inequality. A few points are chosen as *pivots*,
// and each centre belongs to the *cell* of its nearest pivot. Suppose that a row is at distance a
// from its nearest pivot p, and at distance u from some centre. Any nearer centre then lies within
// a + u of p. So the row skips each cell whose *gap*, the distance from p to the cell's nearest
// centre, is greater than that.

#include <shoal/detail/centre_search.hpp>
#include <shoal/detail/solo_team.hpp>
#include <shoal/detail/tile.hpp>
#include <shoal/detail/tuning.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Describes the cells to a kernel. It does not own the data.
struct CellTable {
  using Columns = NarrowPanel<float>;
  static constexpr int max_cells = 512;

  int cells;
  Columns pivots;  ///< measured from the screen's origin
  float* norm;     ///< by cell: its pivot's distance from the origin
  float* vacancy;  ///< by cell: infinity if it has no centre, and otherwise zero
  int* first;      ///< by cell: its first column
  int* end;        ///< by cell: the end of its columns
  float* gaps;     ///< by pivot, and then by cell
  int* centre_of;  ///< by column, up to the loose centres; -1 for padding

  [[nodiscard]] KOKKOS_FUNCTION float* gaps_of(int pivot) const {
    return gaps + std::int64_t{pivot} * Columns::padded(cells);
  }
};

/// Cells have few columns, so their register tile is only two groups wide.
template <int Rows>
using CellTile = RegisterTile<Rows, CellTable::Columns, Tuning::cell_staged_bytes, 2>;

/// Owns the pivots and cells of a CentreSearch, and runs its pruned searches.
class Cells {
 public:
  Cells(const ExecutionSpace& exec, int capacity, int dims);
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;
  ~Cells() { exec_.fence("shoal::nearest::~Cells"); }

  /// These return the number of cells to try first, and the greatest number, for `count` centres.
  static int usual_cells(int count);
  static int most_cells(int count);
  /// Returns the columns that a screen needs, with room to pad each cell to whole groups.
  static int columns(int capacity);

  /// Draws most_cells(count) pivots from the rows and the centres. Each tends to be far from those
  /// before it, so the first few already cover the data.
  template <class T>
  void choose_pivots(const RowSet<T>& rows, PaddedRows centres, int count, const Screen& screen);

  /// Returns how few of the first `cells` pivots cover the sample about as well as all of those do.
  /// In high dimension, a second pivot in a cluster only splits it, and prunes nothing. The device
  /// must have finished choose_pivots().
  [[nodiscard]] int useful(int cells) const;

  /// Assigns each centre to the nearest of the first `cells` pivots. The caller must then set the
  /// centres in the screen, and call measure_gaps().
  void place(PaddedRows centres, int count, int cells, const Screen& screen);
  void measure_gaps(const Screen& screen) const;

  [[nodiscard]] int cells() const { return cells_; }
  [[nodiscard]] CellPlaces places() const;

  /// Runs a pruned search. If nearest.index is null, it only counts the distances that it sweeps.
  template <class T>
  void search(const RowSet<T>& rows, PaddedRows centres, int count, const Screen& screen,
              const Nearest& nearest) const;

  /// These return the distances (columns times rows) that all searches have swept in cells. The
  /// first waits for the device. The second does not, and so may lag.
  [[nodiscard]] std::int64_t swept() const { return to_vector(exec_, swept_)[0]; }
  [[nodiscard]] std::int64_t swept_so_far() const { return posted_.peek(); }

 private:
  [[nodiscard]] CellTable table() const;

  ExecutionSpace exec_;
  int dims_;
  int cells_ = 0;
  int placed_ = 0;
  int first_loose_ = 0;
  PanelStorage<float> sample_;
  Vector<float> sample_distances_;
  Vector<int> chosen_;
  Kokkos::View<float*, PinnedSpace> uncovered_;
  Vector<float> pivots_;
  Matrix<float> cell_measures_;
  Matrix<int> cell_ranges_;
  Vector<float> gaps_;
  Vector<int> centre_of_;
  Matrix<int> centre_places_;
  Vector<float> moved_;
  Vector<std::int64_t> swept_;
  Mailbox<std::int64_t> posted_;
};

}  // namespace shoal::detail::inline SHOAL_ABI
