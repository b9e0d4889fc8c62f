#pragma once

// These adapters let kernels apply any metric to packs, whichever optional members it has.

#include <shoal/detail/pack.hpp>
#include <shoal/metrics.hpp>

namespace shoal::detail::inline SHOAL_ABI {

template <class M, class P>
concept AddsPacks = requires(const M metric, P pack) {
  { metric.add(pack, pack, pack) } -> std::same_as<P>;
};

/// Reads the coordinates that a metric works on: its embedding if it has one, or else the points'
/// own.
template <class T, class M>
struct Embedded {
  Points<T> points;
  M metric;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(std::int64_t i, int k) const {
    if constexpr (EmbeddingMetric<M>) {
      return metric.embed(points, i, k);
    } else {
      return points(i, k);
    }
  }
};

/// Adds one coordinate's terms to `sum`, element by element unless the metric takes whole packs.
template <class T, class M>
KOKKOS_FORCEINLINE_FUNCTION Pack<T> add_packs(const M& metric, Pack<T> sum, Pack<T> a, Pack<T> b) {
  if constexpr (AddsPacks<M, Pack<T>>) {
    return metric.add(sum, a, b);
  } else {
    return generate_pack<T>([&](int e) {
      return static_cast<T>(metric.add(element<T>(sum, e), element<T>(a, e), element<T>(b, e)));
    });
  }
}

}  // namespace shoal::detail::inline SHOAL_ABI
