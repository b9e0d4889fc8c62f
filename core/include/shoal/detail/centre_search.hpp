#pragma once

#include <shoal/detail/panel.hpp>
#include <shoal/detail/rows.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Centres in float, measured from an origin among the data. Half of |c|^2 less x.c orders the
/// centres as their distances from x do, at one multiply-add a coordinate.
struct Screen {
  double* origin;
  float* half_norms;
  Panel<float> panel;
  bool row_major;  ///< whether the panel's memory holds a plain matrix instead, for gemm

  KOKKOS_FORCEINLINE_FUNCTION float coordinate(double x, int k) const {
    return static_cast<float>(x - origin[k]);
  }

  /// Brings column j up to date with its centre.
  KOKKOS_FORCEINLINE_FUNCTION void set(const Worker& worker, int j, PaddedRows centres) const {
    const double* const centre = centres.row(j);
    if (row_major) {
      float* const row = panel.data + std::int64_t{j} * panel.dims;
      worker.each(panel.dims, [&](int k) { row[k] = coordinate(centre[k], k); });
    } else {
      panel.set(worker, j, [&](int k) { return coordinate(centre[k], k); });
    }
    const double norm = squared_distance(worker, centres.point(j), 0, origin);
    if (worker.leads()) half_norms[j] = static_cast<float>(norm / 2);
  }
};

/// Where a search writes, by row of the points. A row that is not finite, or is over
/// max_coordinate, gets index -1 and a NaN; with no centres, the others get -1 and infinity.
struct Nearest {
  int* index;
  double* squared_distance;
  /// If not negative, the search only improves on what is there, and counts its centres from this.
  int improve_from = -1;
};

/// Exact nearest centres at the speed of a float search. The screen finds the best centre and how
/// close its rivals are; those within the screen's rounding error are compared in double.
class CentreSearch {
 public:
  CentreSearch(const ExecutionSpace& exec, int capacity, int dims);

  /// Takes new centres, whose memory must outlive the searches. The search is fastest for rows
  /// near the typical ones, of which there must be at least one.
  template <class T>
  void set_centres(PaddedRows centres, int count, const RowSet<T>& typical);

  /// For a kernel that moves or adds centres to keep the screen in step.
  [[nodiscard]] Screen screen() const;

  /// Searches the first `count` centres.
  template <class T>
  void find(const RowSet<T>& rows, int count, const Nearest& nearest);

 private:
  ExecutionSpace exec_;
  PaddedRows centres_;
  PaddedStorage origin_;
  Vector<float> half_norms_;
  PanelStorage<float> panel_;
  Vector<float> gemm_space_;
};

}  // namespace shoal::detail::inline SHOAL_ABI
