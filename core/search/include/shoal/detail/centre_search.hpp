#pragma once

// The nearest-centre search has two stages. The *screen* compares each row with a float copy of the
// centres. Those centres that it cannot tell apart are then compared in double. A search is either
// full (full_search.hpp) or pruned by cells of centres (cells.hpp).

#include <memory>
#include <shoal/detail/panel.hpp>
#include <shoal/detail/rows.hpp>
#include <shoal/detail/trials.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Records where a pruned search keeps each centre, and how far the centre has moved since it was
/// placed in its cell.
struct CellPlaces {
  int placed = 0;       ///< centres from this index on are *loose*: they are in no cell
  int first_loose = 0;  ///< the column of the first loose centre
  int* column = nullptr;
  int* cell = nullptr;
  int* in_order = nullptr;  ///< the placed centres, by column
  float* moved = nullptr;
  float* slack = nullptr;  ///< by cell: the most that any of its centres has moved
};

/// Holds the screen's copy of the centres. They are measured from an origin among the data, so that
/// float loses little precision.
struct Screen {
  enum class Layout : std::uint8_t { none, panel, matrix, cells };

  Layout layout;
  double* origin;
  /// These are |c|^2 / 2 for each centre c. |c|^2 / 2 - x.c orders the centres as their distances
  /// from x do, at one multiply-add for each coordinate. A pruned search does not use them.
  float* half_norms;
  Panel<float> panel;  ///< the memory of every layout
  CellPlaces places;

  [[nodiscard]] KOKKOS_FUNCTION NarrowPanel<float> cell_panel() const {
    return {panel.data, panel.dims};
  }

  KOKKOS_FORCEINLINE_FUNCTION float coordinate(double x, int k) const {
    return static_cast<float>(x - origin[k]);
  }

  /// Returns the n-th centre in the order of the columns. Threads that set consecutive centres in
  /// this order seldom write to the same cache line.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int in_order(int n) const {
    return n < places.placed ? places.in_order[n] : n;
  }

  /// Brings the screen up to date with centre j, which is new or has just moved by `step`.
  KOKKOS_FORCEINLINE_FUNCTION void set(const Worker& worker, int j, PaddedRows centres,
                                       float step = 0) const {
    if (layout == Layout::none) return;
    const double* const centre = centres.row(j);
    if (layout == Layout::cells) {
      const int column =
          j < places.placed ? places.column[j] : places.first_loose + j - places.placed;
      spread(worker, centre, cell_panel().column(column), NarrowPanel<float>::group);
      if (j < places.placed && worker.leads()) add_step(j, step);
      return;
    }
    if (layout == Layout::matrix) {
      spread(worker, centre, panel.data + std::int64_t{j} * panel.dims, 1);
    } else {
      spread(worker, centre, panel.column(j), Panel<float>::group);
    }
    const double norm = squared_distance(worker, centres.point(j), 0, origin);
    if (worker.leads()) half_norms[j] = static_cast<float>(norm / 2);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void spread(const Worker& worker, const double* centre, float* to,
                                          std::int64_t stride) const {
    constexpr int size = pack_size<double>;
    const auto shifted = [&](int k) { return load<double>(centre + k) - load<double>(origin + k); };
    for_packs(worker, panel.dims, shifted, [&](int k, Pack<double> exact) {
      float values[size];
      store<float, size>(values, convert<float, size>(exact));
      float* const first = to + k * stride;
      if (k + size <= panel.dims) {
        SHOAL_UNROLL
        for (int e = 0; e < size; ++e) first[e * stride] = values[e];
      } else {
        for (int e = 0; e < panel.dims - k; ++e) first[e * stride] = values[e];
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_step(int j, float step) const {
    const float moved = (places.moved[j] + step) * (1 + 0x1p-21F);  // rounded up
    places.moved[j] = moved;
    float* const slack = places.slack + places.cell[j];
    if (moved > Kokkos::atomic_load(slack)) Kokkos::atomic_max(slack, moved);
  }
};

/// Points to the results of a search, indexed by row of the points. A row that is not finite, or is
/// over max_coordinate, gets index -1 and a NaN. If there are no centres, the other rows get -1 and
/// infinity.
struct Nearest {
  int* index;
  double* squared_distance;
  /// If this is not negative, the search overwrites a result only with a nearer centre, and adds
  /// this number to the index that it writes.
  int improve_from = -1;
};

class Cells;

/// Finds exact nearest centres at the speed of a search in float. Where a trial shows that pruning
/// pays, the screen skips the cells of centres that are too far from a row. No answer depends on
/// that choice.
class CentreSearch {
 public:
  CentreSearch(const ExecutionSpace& exec, int capacity, int dims);
  CentreSearch(const CentreSearch&) = delete;
  CentreSearch& operator=(const CentreSearch&) = delete;
  ~CentreSearch();

  /// Takes new centres, whose memory must outlive the searches.
  void set_centres(PaddedRows centres);

  /// Returns the screen, for a kernel that moves or adds centres and must update it. From
  /// set_centres() until the next search of any rows, the layout is `none`, and updates do nothing.
  [[nodiscard]] Screen screen() const { return is_current_ ? own_screen() : Screen{}; }

  /// Searches the first `count` centres.
  template <class T>
  void find(const RowSet<T>& rows, int count, const Nearest& nearest);

  /// Tells whether the last search was pruned.
  [[nodiscard]] bool prunes() const { return prunes_; }

 private:
  [[nodiscard]] Screen own_screen() const;
  template <class T>
  void choose_origin(const RowSet<T>& typical, int count);
  void fill_cells(int count, int cells);
  template <class T>
  void try_pruning(const RowSet<T>& rows, int count);
  template <class T>
  void search_all(const RowSet<T>& rows, int count, const Nearest& nearest);

  ExecutionSpace exec_;
  int capacity_;
  PaddedRows centres_;
  bool is_current_ = false;
  bool origin_is_float_ = false;
  bool prunes_ = false;
  Trials trials_;
  Vector<double> origin_;
  Vector<float> half_norms_;
  PanelStorage<float> panel_;
  Vector<float> gemm_space_;
  std::unique_ptr<Cells> cells_;
};

}  // namespace shoal::detail::inline SHOAL_ABI
