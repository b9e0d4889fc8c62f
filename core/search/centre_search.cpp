#include <shoal/detail/centre_search.hpp>

#include "cells.hpp"
#include "full_search.hpp"
#include "repeated_rows.hpp"

#ifdef SHOAL_ENABLE_KOKKOS_KERNELS
#include "gemm_screen.hpp"
#endif

namespace shoal::detail::inline SHOAL_ABI {
namespace {

bool uses_gemm([[maybe_unused]] const ExecutionSpace& exec, [[maybe_unused]] int dims) {
#ifdef SHOAL_ENABLE_KOKKOS_KERNELS
  return dims >= Tuning::gemm_dims && has_fast_gemm(exec);
#else
  return false;
#endif
}

/// Returns the median of three medians of three, and so on, of coordinate k of evenly spaced rows.
/// Unlike a mean, it is not pulled away by a few outliers.
template <int Samples, class T>
KOKKOS_FUNCTION double remedian(const RowSet<T>& rows, int k, int first, int of) {
  if constexpr (Samples == 1) {
    const double x = rows.points(rows[rows.size * (2LL * first + 1) / (2LL * of)], k);
    return Kokkos::isfinite(x) ? x : 0;
  } else {
    constexpr int third = Samples / 3;
    const double a = remedian<third>(rows, k, first, of);
    const double b = remedian<third>(rows, k, first + third, of);
    const double c = remedian<third>(rows, k, first + 2 * third, of);
    return Kokkos::clamp(c, Kokkos::min(a, b), Kokkos::max(a, b));
  }
}

/// Chooses the screen's origin near the median of the rows. It is kept within the range of a few
/// centres, since the rows of one short search may all be outliers. It is rounded to the type of
/// the rows.
template <class T>
void set_origin(const ExecutionSpace& exec, const RowSet<T>& typical, PaddedRows centres, int count,
                double* origin) {
  Kokkos::parallel_for(
      "shoal::nearest::choose_origin", range(exec, centres.dims), KOKKOS_LAMBDA(std::int64_t k) {
        constexpr int samples = 27;
        double x = remedian<samples>(typical, static_cast<int>(k), 0, samples);
        if (count > 0) {
          double least = infinity<double>;
          double most = -infinity<double>;
          constexpr int intervals = 8;  // between the centres that are looked at
          SHOAL_UNROLL
          for (int s = 0; s <= intervals; ++s) {
            least = Kokkos::min(least, centres.row((count - 1) * std::int64_t{s} / intervals)[k]);
            most = Kokkos::max(most, centres.row((count - 1) * std::int64_t{s} / intervals)[k]);
          }
          x = Kokkos::clamp(x, least, most);
        }
        origin[k] = static_cast<T>(x);
      });
}

void fill(const ExecutionSpace& exec, const Screen& screen, PaddedRows centres, int count) {
  for_each_worker(
      "shoal::nearest::fill_screen", exec, count, KOKKOS_LAMBDA(const Worker& worker, int n) {
        screen.set(worker, screen.in_order(n), centres);
      });
}

}  // namespace

CentreSearch::CentreSearch(const ExecutionSpace& exec, int capacity, int dims)
    : exec_(exec),
      capacity_(capacity),
      centres_{nullptr, dims},
      trials_(dims),
      origin_(
          zeros<Vector<double>>(exec, "shoal::nearest::origin", round_up(dims, pack_size<float>))),
      half_norms_(
          zeros<Vector<float>>(exec, "shoal::nearest::half_norms", Panel<float>::padded(capacity))),
      panel_(exec, "shoal::nearest::panel", capacity, dims) {}

CentreSearch::~CentreSearch() = default;

Screen CentreSearch::own_screen() const {
  using enum Screen::Layout;
  return {prunes_ ? cells : (uses_gemm(exec_, centres_.dims) ? matrix : panel), origin_.data(),
          half_norms_.data(), panel_.panel(), prunes_ ? cells_->places() : CellPlaces{}};
}

void CentreSearch::set_centres(PaddedRows centres) {
  centres_ = centres;
  is_current_ = false;
}

template <class T>
void CentreSearch::find(const RowSet<T>& rows, int count, const Nearest& nearest) {
  if (rows.size == 0) return;
  if (device_is_host && nearest.improve_from < 0 && RowRuns<T>::are_common(rows)) {
    const RowRuns<T> runs(rows);
    find(runs.firsts(), count, nearest);
    runs.spread(nearest);
    return;
  }
  const bool needs_origin = std::is_same_v<T, float> && !origin_is_float_;
  if (needs_origin ||
      (prunes_ && !trials_.keeps_pruning(rows.size, count, cells_->swept_so_far()))) {
    prunes_ = is_current_ = false;
  }
  if (!prunes_ && trials_.is_due(rows.size, count)) try_pruning(rows, count);
  if (!prunes_) return search_all(rows, count, nearest);

  const int loose = count - cells_->places().placed;
  if (!is_current_ || trials_.is_placing_due(rows.size, count, cells_->cells(), loose))
    fill_cells(count, cells_->cells());
  cells_->search(rows, centres_, count, own_screen(), nearest);
}

template <class T>
void CentreSearch::choose_origin(const RowSet<T>& typical, int count) {
  set_origin(exec_, typical, centres_, count, origin_.data());
  origin_is_float_ = std::is_same_v<T, float>;
}

void CentreSearch::fill_cells(int count, int cells) {
  cells_->place(centres_, count, cells, own_screen());
  fill(exec_, own_screen(), centres_, count);
  cells_->measure_gaps(own_screen());
  trials_.placed();
  is_current_ = true;
}

/// Runs a trial: it draws new pivots, and counts the columns that a few rows sweep. It doubles the
/// cells for as long as more could save more than they cost.
template <class T>
void CentreSearch::try_pruning(const RowSet<T>& rows, int count) {
  const int dims = centres_.dims;
  if (!cells_) {
    cells_ = std::make_unique<Cells>(exec_, capacity_, dims);
    panel_ = PanelStorage<float>(exec_, "shoal::nearest::panel", Cells::columns(capacity_), dims);
  }
  prunes_ = true;
  choose_origin(rows, count);
  cells_->choose_pivots(rows, centres_, count, own_screen());

  // Spread the trial's rows over the set, at an offset from those that the pivots were drawn from.
  constexpr int trial_rows = 256;
  const int step = rows.list == nullptr ? std::max(rows.size / trial_rows, 1) : 1;
  RowSet<T> few{rows.points, rows.list, std::min(rows.size, trial_rows)};
  if (step > 1)
    few.points = {rows.points.row(step - 1), trial_rows, dims, rows.points.row_stride * step, 1};
  std::int64_t swept = cells_->swept();
  double columns = 0;
  for (int cells = Cells::usual_cells(count);; cells *= 2) {
    fill_cells(count, cells_->useful(cells));
    cells_->search(few, centres_, count, own_screen(), {});
    const std::int64_t before = std::exchange(swept, cells_->swept());
    columns = static_cast<double>(swept - before) / few.size;
    // More cells could not repay their pivots once a row sweeps this few columns for each.
    constexpr int columns_per_pivot = 4;
    if (columns <= columns_per_pivot * cells || 2 * cells > Cells::most_cells(count)) break;
  }
  prunes_ = is_current_ = trials_.pruning_pays(rows.size, count, cells_->cells(), columns, swept);
}

template <class T>
void CentreSearch::search_all(const RowSet<T>& rows, int count, const Nearest& nearest) {
  const Screen own = own_screen();
  if (!is_current_) {
    choose_origin(rows, count);
    fill(exec_, own, centres_, count);
    is_current_ = true;
  }
  const FullSearch<T> job{{rows, centres_, count, nearest}, own, screen_error(centres_.dims)};
#ifdef SHOAL_ENABLE_KOKKOS_KERNELS
  if (own.layout == Screen::Layout::matrix && count > 0)
    return screen_by_gemm(exec_, job, gemm_space_);
#endif
  fold_distances("shoal::nearest::search", exec_, rows.size, own.panel, count, job);
}

template void CentreSearch::find(const RowSet<float>&, int, const Nearest&);
template void CentreSearch::find(const RowSet<double>&, int, const Nearest&);

}  // namespace shoal::detail::inline SHOAL_ABI
