#include <shoal/detail/centre_search.hpp>

#include "nearest_job.hpp"
#include "repeated_rows.hpp"

#ifdef SHOAL_ENABLE_KOKKOS_KERNELS
#include "gemm_screen.hpp"
#endif

namespace shoal::detail::inline SHOAL_ABI {
namespace {

bool uses_gemm([[maybe_unused]] int dims) {
#ifdef SHOAL_ENABLE_KOKKOS_KERNELS
  return dims >= Traits::gemm_dims;
#else
  return false;
#endif
}

/// The median of three medians of three, and so on, of coordinate k of evenly spaced rows. Unlike
/// a mean, it is not drawn away by a few wild rows.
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

}  // namespace

CentreSearch::CentreSearch(const ExecutionSpace& exec, int capacity, int dims)
    : exec_(exec),
      centres_{nullptr, dims},
      origin_(exec, "shoal::nearest::origin", 1, dims),
      half_norms_(
          zeros<Vector<float>>(exec, "shoal::nearest::half_norms", Panel<float>::padded(capacity))),
      panel_(exec, "shoal::nearest::panel", capacity, dims) {}

Screen CentreSearch::screen() const {
  return {origin_.rows().data, half_norms_.data(), panel_.panel(), uses_gemm(centres_.dims)};
}

template <class T>
void CentreSearch::set_centres(PaddedRows centres, int count, const RowSet<T>& typical) {
  centres_ = centres;
  const Screen target = screen();
  Kokkos::parallel_for(
      "shoal::nearest::choose_origin", range(exec_, centres.dims), KOKKOS_LAMBDA(std::int64_t k) {
        constexpr int samples = 27;
        target.origin[k] = remedian<samples>(typical, static_cast<int>(k), 0, samples);
      });
  for_each_worker(
      "shoal::nearest::fill_screen", exec_, count,
      KOKKOS_LAMBDA(const Worker& worker, int j) { target.set(worker, j, centres); });
}

template <class T>
void CentreSearch::find(const RowSet<T>& rows, int count, const Nearest& nearest) {
  if (!Traits::gpu && nearest.improve_from < 0 && RowRuns<T>::are_common(rows)) {
    const RowRuns<T> runs(rows);
    find(runs.firsts(), count, nearest);
    runs.spread(nearest);
    return;
  }
  const Screen own = screen();
  const float error = screen_error(centres_.dims, own.row_major);
  const NearestJob<T> job{rows, centres_, count, own, error, nearest};
#ifdef SHOAL_ENABLE_KOKKOS_KERNELS
  if (own.row_major && count > 0) {
    screen_by_gemm(exec_, job, gemm_space_);
    return;
  }
#endif
  fold_distances("shoal::nearest::search", exec_, rows.size, own.panel, count, job);
}

template void CentreSearch::set_centres(PaddedRows, int, const RowSet<float>&);
template void CentreSearch::set_centres(PaddedRows, int, const RowSet<double>&);
template void CentreSearch::find(const RowSet<float>&, int, const Nearest&);
template void CentreSearch::find(const RowSet<double>&, int, const Nearest&);

}  // namespace shoal::detail::inline SHOAL_ABI
