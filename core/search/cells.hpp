#pragma once

// Pruning by the triangle inequality. Each centre belongs to the *cell* of its nearest *pivot*. A
// row x at distance a from its own pivot p, with a centre at distance u, can find a nearer centre
// only within a + u of p. So it skips each cell whose *gap*, the distance from p to the cell's
// nearest centre, is greater.

#include <shoal/detail/centre_search.hpp>
#include <shoal/detail/solo_team.hpp>
#include <shoal/detail/tile.hpp>
#include <shoal/detail/tuning.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// The cells as a kernel sees them. It does not own the data.
struct CellTable {
  using Columns = NarrowPanel<float>;
  static constexpr int max_cells = 512;

  int cells;
  Columns pivots;  ///< measured from the screen's origin
  /// By cell: its pivot's distance from the origin; infinity if it has no centre, else zero; and
  /// its range of columns.
  float* norm;
  float* vacancy;
  int* first;
  int* end;
  float* gaps;     ///< by pivot, and then by cell
  int* centre_of;  ///< by column before the loose ones; -1 between cells

  [[nodiscard]] KOKKOS_FUNCTION float* gaps_of(int pivot) const {
    return gaps + std::int64_t{pivot} * Columns::padded(cells);
  }
};

/// Cells are short, so a tile takes two groups at a time.
template <int Rows>
using CellTile = RegisterTile<Rows, CellTable::Columns, Tuning::cell_staged_bytes, 2>;

class Cells {
 public:
  Cells(const ExecutionSpace& exec, int capacity, int dims);
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;
  ~Cells() { exec_.fence("shoal::nearest::~Cells"); }

  /// The number of cells to try first, and the most, for that many centres.
  static int usual_cells(int count);
  static int most_cells(int count);
  /// The columns that a screen needs, with room to pad each cell.
  static int columns(int capacity);

  /// Draws most_cells(count) pivots from the rows and the centres, those that cover most first.
  template <class T>
  void choose_pivots(const RowSet<T>& rows, PaddedRows centres, int count, const Screen& screen);

  /// The fewest of the first `cells` pivots that cover the points about as well as all of those. In
  /// high dimension, a second pivot in a group only splits it. The device must be done drawing.
  [[nodiscard]] int useful(int cells) const;

  /// Deals the centres among the first `cells` pivots. They must then be set in the screen, and the
  /// gaps measured.
  void place(PaddedRows centres, int count, int cells, const Screen& screen);
  void measure_gaps(const Screen& screen) const;

  [[nodiscard]] int cells() const { return cells_; }
  [[nodiscard]] CellPlaces places() const;

  /// With nowhere to write, it only counts what it sweeps.
  template <class T>
  void search(const RowSet<T>& rows, PaddedRows centres, int count, const Screen& screen,
              const Nearest& nearest) const;

  /// Columns times rows over all searches. The first waits for the device; the second may lag.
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
