#pragma once

// A metric folds one term for each coordinate into a running value, which starts at zero, and then
// finishes that. The value is called a sum here, but a maximum would do as well:
//
//   T add(T sum, T a, T b) const;    T finish(T sum) const;
//
// A template add() is given whole SIMD registers, and may use arithmetic, comparisons and ?: on
// them. A metric that works on other coordinates than it is given also has:
//
//   int embedded_dims(int dims) const;    double embed(const Points<T>&, row, int k) const;

#include <shoal/errors.hpp>
#include <shoal/views.hpp>

namespace shoal {

struct SquaredEuclidean {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T add(T sum, T a, T b) {
    return sum + (a - b) * (a - b);
  }
  template <class T>
  KOKKOS_FUNCTION static T finish(T sum) {
    return sum;
  }
};

struct Euclidean : SquaredEuclidean {
  template <class T>
  KOKKOS_FUNCTION static T finish(T sum) {
    return Kokkos::sqrt(sum);
  }
};

/// It inherits the finish() that leaves a sum as it is.
struct Manhattan : SquaredEuclidean {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T add(T sum, T a, T b) {
    return sum + (a < b ? b - a : a - b);
  }
};

/// Gives the great-circle distance between points whose coordinates are latitude and longitude in
/// degrees. It is found from the chord between their unit vectors, so the date line and the poles
/// need no special care.
struct Haversine : SquaredEuclidean {
  /// The default gives kilometres on the Earth.
  double radius = 6371.0088;

  static int embedded_dims(int dims) {
    if (dims != 2) throw InvalidArgument("haversine needs two coordinates: latitude, longitude");
    return 3;
  }
  template <class T>
  KOKKOS_FUNCTION static double embed(const Points<T>& points, std::int64_t i, int k) {
    constexpr double degree = Kokkos::numbers::pi / 180;
    const double latitude = points(i, 0) * degree;
    const double longitude = points(i, 1) * degree;
    if (k == 2) return Kokkos::sin(latitude);
    return Kokkos::cos(latitude) * (k == 0 ? Kokkos::cos(longitude) : Kokkos::sin(longitude));
  }
  template <class T>
  KOKKOS_FUNCTION T finish(T squared_chord) const {
    const T half_chord = Kokkos::sqrt(squared_chord) / 2;
    return 2 * static_cast<T>(radius) * Kokkos::asin(half_chord > 1 ? T{1} : half_chord);
  }
};

/// Tells whether a metric's terms never shrink as a and b move apart. A search can then rule out a
/// whole box of points from the box's nearest point. The trait is not inherited, so specialise it
/// for a metric of your own.
template <class M>
inline constexpr bool grows_with_difference =
    std::same_as<M, SquaredEuclidean> || std::same_as<M, Euclidean> || std::same_as<M, Manhattan> ||
    std::same_as<M, Haversine>;

template <class M>
concept Metric = requires(const M metric, double x) {
  { metric.add(x, x, x) } -> std::convertible_to<double>;
  { metric.finish(x) } -> std::convertible_to<double>;
};

template <class M>
concept EmbeddingMetric = Metric<M> && requires(const M metric) {
  metric.embedded_dims(1);
};

}  // namespace shoal
