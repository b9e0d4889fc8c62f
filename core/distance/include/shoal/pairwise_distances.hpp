#pragma once

#include <shoal/detail/checks.hpp>
#include <shoal/detail/metric_packs.hpp>
#include <shoal/detail/tiles.hpp>

namespace shoal {
namespace detail::inline SHOAL_ABI {

/// This job of fold_distances() stores every distance in `out`.
template <class T, class Stored, class M, class Out>
struct PairwiseJob {
  using Value = T;
  using State = std::int64_t;  // the row

  Embedded<Stored, M> rows;
  Out out;

  KOKKOS_FORCEINLINE_FUNCTION T coordinate(std::int64_t i, int k) const {
    return static_cast<T>(rows(i, k));
  }
  KOKKOS_FORCEINLINE_FUNCTION static Pack<T> origin(int /*column*/) { return Pack<T>{}; }
  KOKKOS_FORCEINLINE_FUNCTION Pack<T> add(Pack<T> sum, Pack<T> a, Pack<T> b) const {
    return add_packs<T>(rows.metric, sum, a, b);
  }
  KOKKOS_FORCEINLINE_FUNCTION static State start(std::int64_t row) { return row; }
  KOKKOS_FORCEINLINE_FUNCTION void fold(State row, int column, Pack<T> sums) const {
    using Result = typename Out::value_type;
    const Pack<T> distances = generate_pack<T>(
        [&](int e) { return static_cast<T>(rows.metric.finish(element<T>(sums, e))); });
    const int size = Kokkos::min(int{pack_size<T>}, out.extent_int(1) - column);
    for (int e = 0; e < size; ++e) {
      out(row, column + e) = static_cast<Result>(element<T>(distances, e));
    }
  }
  KOKKOS_FUNCTION static void finish(const Worker& /*worker*/, std::int64_t /*row*/,
                                     State /*state*/) {}
};

}  // namespace detail::inline SHOAL_ABI

/// Sets out(i, j) to the distance between row i of x and row j of y. The distances are computed
/// from coordinate differences, in the widest of the three Views' types, and are complete on
/// return.
template <PointView X, PointView Y, Metric M, PointView Out>
void pairwise_distances(const ExecutionSpace& exec, const X& x, const Y& y, const M& metric,
                        const Out& out) {
  using XValue = typename X::non_const_value_type;
  using YValue = typename Y::non_const_value_type;
  using T = std::common_type_t<XValue, YValue, typename Out::value_type>;
  static_assert(!std::is_const_v<typename Out::value_type>, "out must be writable");

  int dims = x.extent_int(1);
  detail::require_dims(y.extent_int(1), dims);
  if (dims == 0) throw InvalidArgument("the points have no coordinates");
  if (out.extent(0) != x.extent(0) || out.extent(1) != y.extent(0) || y.extent(0) > 1 << 30) {
    throw InvalidArgument("out needs a row for each x, and a column for each y, of at most 2^30");
  }
  if constexpr (EmbeddingMetric<M>) dims = metric.embedded_dims(dims);

  const int columns = y.extent_int(0);
  const detail::PanelStorage<T> storage(exec, "shoal::pairwise_distances::panel", columns, dims);
  storage.fill(exec, columns, detail::Embedded<YValue, M>{as_points(y), metric});
  detail::fold_distances("shoal::pairwise_distances", exec, as_points(x).size, storage.panel(),
                         columns,
                         detail::PairwiseJob<T, XValue, M, Out>{{as_points(x), metric}, out});
  exec.fence("shoal::pairwise_distances");
}

}  // namespace shoal
