#pragma once

// These functions let CLEVER's kernels use any metric. The kernels compare *keys*: a key is a
// metric's sum before finish(). Keys sort as distances do, and are zero for equal objects.

#include <shoal/detail/clever/objects.hpp>

namespace shoal::detail::climb {

/// Stands for any built-in metric. The choice is made outside the inner loops, so that one compiled
/// kernel serves them all.
struct AnyMetric {
  enum class Kind : std::uint8_t { euclidean, manhattan, haversine, given };

  Kind kind;
  Haversine haversine;
  GivenDistances given;

  explicit AnyMetric(Euclidean /*metric*/) : kind(Kind::euclidean) {}
  explicit AnyMetric(Manhattan /*metric*/) : kind(Kind::manhattan) {}
  explicit AnyMetric(Haversine metric) : kind(Kind::haversine), haversine(metric) {}
  explicit AnyMetric(const GivenDistances& metric) : kind(Kind::given), given(metric) {}
};

template <class M>
concept BuiltInMetric = std::same_as<M, Euclidean> || std::same_as<M, Manhattan> ||
    std::same_as<M, Haversine> || std::same_as<M, GivenDistances>;

inline namespace SHOAL_ABI {

using Doubles = Pack<double>;

KOKKOS_FORCEINLINE_FUNCTION Doubles root_of(Doubles x) {
  return generate_pack<double>([&](int e) { return Kokkos::sqrt(element<double>(x, e)); });
}

/// Does the work of Haversine::finish() on packs, for which the C library has no arcsine.
struct PackHaversine {
  double radius;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Doubles finish(Doubles squared_chords) const {
    // Above 1/2, asin(x) = pi/2 - 2 asin(sqrt((1 - x) / 2)). Up to there, 22 terms give every bit.
    const Doubles sine = Lesser{}(root_of(squared_chords) * 0.5, splat(1.0));
    const Doubles x = sine > 0.5 ? root_of((1 - sine) * 0.5) : sine;
    Doubles series = splat(1.0);
    SHOAL_UNROLL
    for (int n = 22; n > 0; n -= 2) {
      series = 1 + series * (x * x * ratio(n));
      series = 1 + series * (x * x * ratio(n - 1));
    }
    return 2 * radius * (sine > 0.5 ? Kokkos::numbers::pi / 2 - 2 * x * series : x * series);
  }

 private:
  /// Returns the ratio of coefficient n of the arcsine's series to the one before.
  KOKKOS_FUNCTION static constexpr double ratio(int n) {
    return (2.0 * n - 1) * (2.0 * n - 1) / (2.0 * n * (2.0 * n + 1));
  }
};

/// Calls use(m) with a metric whose add() is that of `metric`.
template <class M, class Use>
KOKKOS_FORCEINLINE_FUNCTION void with_terms(const M& metric, const Use& use) {
  if constexpr (!std::same_as<M, AnyMetric>) {
    use(metric);
  } else {
    switch (metric.kind) {
      case AnyMetric::Kind::given:
        return use(metric.given);
      case AnyMetric::Kind::manhattan:
        return use(Manhattan{});
      case AnyMetric::Kind::euclidean:
      case AnyMetric::Kind::haversine:
        return use(SquaredEuclidean{});
    }
  }
}

/// Calls use(m) with an m for which finish_pack() turns keys into the distances of `metric`.
template <class M, class Use>
KOKKOS_FORCEINLINE_FUNCTION void with_finish(const M& metric, const Use& use) {
  if constexpr (!std::same_as<M, AnyMetric>) {
    use(metric);
  } else {
    switch (metric.kind) {
      case AnyMetric::Kind::euclidean:
        return use(Euclidean{});
      case AnyMetric::Kind::haversine:
        return use(PackHaversine{metric.haversine.radius});
      case AnyMetric::Kind::manhattan:
      case AnyMetric::Kind::given:
        return use(SquaredEuclidean{});  // whose finish() leaves a key as it is
    }
  }
}

/// Tells whether the key to a box's nearest point is a lower bound for all points in the box.
template <class M>
KOKKOS_FORCEINLINE_FUNCTION bool bounds_boxes([[maybe_unused]] const M& metric) {
  if constexpr (std::same_as<M, AnyMetric>) {
    bool grows = false;
    with_terms(metric, [&](const auto& m) {
      grows = grows_with_difference<std::remove_cvref_t<decltype(m)>>;
    });
    return grows;
  } else {
    return grows_with_difference<M>;
  }
}

/// Tells whether the metric's keys are sums of squared differences.
template <class M>
KOKKOS_FORCEINLINE_FUNCTION bool adds_squares([[maybe_unused]] const M& metric) {
  if constexpr (std::same_as<M, AnyMetric>) {
    return metric.kind == AnyMetric::Kind::euclidean || metric.kind == AnyMetric::Kind::haversine;
  } else {
    return std::same_as<M, SquaredEuclidean> || std::same_as<M, Euclidean>;
  }
}

template <class M>
KOKKOS_FORCEINLINE_FUNCTION Doubles finish_pack(const M& m, Doubles keys) {
  if constexpr (std::same_as<M, PackHaversine>) {
    return m.finish(keys);
  } else {
    return generate_pack<double>([&](int e) { return m.finish(element<double>(keys, e)); });
  }
}

template <class M>
KOKKOS_FORCEINLINE_FUNCTION double distance_of(const M& metric, double key) {
  with_finish(metric, [&](const auto& m) {
    if constexpr (std::same_as<decltype(m), const PackHaversine&>) {
      key = element<double>(m.finish(splat(key)), 0);
    } else {
      key = m.finish(key);
    }
  });
  return key;
}

template <class M>
KOKKOS_FUNCTION double key_between(const M& metric, const Coordinates& objects, int object,
                                   const Coordinates& representatives, int representative) {
  double key = 0;
  with_terms(metric, [&](const auto& m) {
    for (int k = 0; k < objects.dims; ++k) {
      key = m.add(key, objects(object, k), representatives(representative, k));
    }
  });
  return key;
}

}  // namespace SHOAL_ABI
}  // namespace shoal::detail::climb
