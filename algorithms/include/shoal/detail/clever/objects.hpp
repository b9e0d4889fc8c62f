#pragma once

// The objects and their distances, as the search sees them. A *key* is a metric's sum before
// finish(): it orders distances, and is zero for equal objects.

#include <shoal/detail/checks.hpp>
#include <shoal/detail/memory.hpp>
#include <shoal/detail/metric_packs.hpp>

namespace shoal::detail::climb {

/// Points of either precision, so that no kernel is compiled for both.
struct Coordinates {
  Points<float> floats;
  Points<double> doubles;
  int size = 0;
  int dims = 0;

  Coordinates() = default;
  explicit Coordinates(Points<float> points)
      : floats(points), size(static_cast<int>(points.size)), dims(points.dims) {}
  explicit Coordinates(Points<double> points)
      : doubles(points), size(static_cast<int>(points.size)), dims(points.dims) {}

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int row, int k) const {
    return floats.data != nullptr ? floats(row, k) : doubles(row, k);
  }
};

struct Objects {
  Coordinates coordinates;
  Matrix<double> storage;   ///< of the coordinates, unless they are the caller's
  double max_distance = 0;  ///< if it is known
};

/// A matrix as a metric, on objects whose one coordinate is their row.
struct GivenDistances {
  Coordinates matrix;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double add(double /*sum*/, double object,
                                                       double representative) const {
    return matrix(static_cast<int>(representative), static_cast<int>(object));
  }
  KOKKOS_FUNCTION static double finish(double sum) { return sum; }
};

/// Checks the matrix, and throws a DataError that names the first cell at fault.
[[nodiscard]] Objects objects_of(const ExecutionSpace& exec, const GivenDistances& distances);

/// Any built-in metric, chosen outside the inner loops, so that one kernel serves them all.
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

/// Calls use(m) with a metric whose add() is that of `metric`.
template <class M, class Use>
KOKKOS_FORCEINLINE_FUNCTION void with_terms(const M& metric, const Use& use) {
  if constexpr (!std::same_as<M, AnyMetric>) {
    use(metric);
  } else if (metric.kind == AnyMetric::Kind::given) {
    use(metric.given);
  } else if (metric.kind == AnyMetric::Kind::manhattan) {
    use(Manhattan{});
  } else {
    use(SquaredEuclidean{});
  }
}

/// Calls use(m) with a metric whose finish() is that of `metric`.
template <class M, class Use>
KOKKOS_FORCEINLINE_FUNCTION void with_finish(const M& metric, const Use& use) {
  if constexpr (!std::same_as<M, AnyMetric>) {
    use(metric);
  } else if (metric.kind == AnyMetric::Kind::euclidean) {
    use(Euclidean{});
  } else if (metric.kind == AnyMetric::Kind::haversine) {
    use(metric.haversine);
  } else {
    use(SquaredEuclidean{});
  }
}

template <class M>
KOKKOS_FORCEINLINE_FUNCTION bool bounds_boxes([[maybe_unused]] const M& metric) {
  if constexpr (std::same_as<M, AnyMetric>) {
    return metric.kind != AnyMetric::Kind::given;
  } else {
    return grows_with_difference<M>;
  }
}

template <class M>
KOKKOS_FUNCTION double distance_of(const M& metric, double key) {
  with_finish(metric, [&](const auto& m) { key = m.finish(key); });
  return key;
}

template <class M>
KOKKOS_FUNCTION double key_between(const M& metric, const Coordinates& coordinates, int object,
                                   int representative) {
  double key = 0;
  with_terms(metric, [&](const auto& m) {
    for (int k = 0; k < coordinates.dims; ++k) {
      key = m.add(key, coordinates(object, k), coordinates(representative, k));
    }
  });
  return key;
}

template <class T, class M>
struct Embed {
  Embedded<T, M> source;
  Matrix<double> target;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    for (int k = 0; k < target.extent_int(1); ++k) target(row, k) = source(row, k);
  }
};

/// Checks the points. They are read in place, unless the metric works on other coordinates.
template <class T, class M>
Objects objects_of(const ExecutionSpace& exec, Points<T> points, [[maybe_unused]] const M& metric) {
  require_usable(exec, points, "object");
  if constexpr (EmbeddingMetric<M>) {
    const auto embedded = allocate<Matrix<double>>(exec, "shoal::clever::embedded", points.size,
                                                   metric.embedded_dims(points.dims));
    Kokkos::parallel_for("shoal::clever::embed", range(exec, points.size),
                         Embed<T, M>{{points, metric}, embedded});
    return {Coordinates(as_points(embedded)), embedded};
  } else {
    return {Coordinates(points)};
  }
}

}  // namespace SHOAL_ABI
}  // namespace shoal::detail::climb
