#pragma once

#include <Kokkos_Core.hpp>

/// Plane figures within the unit disc, from which the generator makes clusters of various shapes.
/// Each maps (u, v), uniform in the unit square, to a point that is close to uniform in the figure.
/// Their areas are alike, and so are their densities.
namespace shoal::detail::figures {

struct PlanePoint {
  double x = 0;
  double y = 0;
};

inline constexpr double turn = 2 * Kokkos::numbers::pi;  ///< a full turn, in radians
inline constexpr int shape_kinds = 7;

KOKKOS_INLINE_FUNCTION double between(double low, double high, double u) {
  return low + (high - low) * u;
}

/// Returns a radius in [low, high] whose probability grows with it, as a circle's length does.
KOKKOS_INLINE_FUNCTION double radius_between(double low, double high, double u) {
  return Kokkos::sqrt(between(low * low, high * high, u));
}

KOKKOS_INLINE_FUNCTION PlanePoint polar(double radius, double angle) {
  return {radius * Kokkos::cos(angle), radius * Kokkos::sin(angle)};
}

KOKKOS_INLINE_FUNCTION PlanePoint rotated(PlanePoint p, double angle) {
  const PlanePoint axis = polar(1, angle);
  return {p.x * axis.x - p.y * axis.y, p.x * axis.y + p.y * axis.x};
}

KOKKOS_INLINE_FUNCTION PlanePoint oval(double major, double minor, double u, double v) {
  const PlanePoint p = polar(Kokkos::sqrt(u), turn * v);
  return {major * p.x, minor * p.y};
}

KOKKOS_INLINE_FUNCTION PlanePoint spiral(double u, double v) {
  constexpr double pitch = 0.55;
  const double radius = radius_between(0.15, 0.93, u);
  return polar(radius + between(-0.07, 0.07, v), turn * radius / pitch);
}

KOKKOS_INLINE_FUNCTION PlanePoint ring(double u, double v) {
  return polar(radius_between(0.75, 0.9, u), turn * v);
}

KOKKOS_INLINE_FUNCTION PlanePoint crescent(double u, double v) {
  // The width follows the cosine of `along`, and so must the share of the points.
  const double along = Kokkos::asin(between(-1, 1, u));
  return polar(0.95 - 0.4 * Kokkos::cos(along) * v, 1.2 * along);
}

KOKKOS_INLINE_FUNCTION PlanePoint bar(double u, double v) {
  return {between(-0.95, 0.95, u), between(-0.19, 0.19, v)};
}

KOKKOS_INLINE_FUNCTION PlanePoint wave(double u, double v) {
  const double x = between(-0.9, 0.9, u);
  return {x, 0.4 * Kokkos::sin(turn * u) + between(-0.2, 0.2, v)};
}

KOKKOS_INLINE_FUNCTION PlanePoint cross(double u, double v) {
  const PlanePoint p = {between(-0.95, 0.95, u < 0.5 ? 2 * u : 2 * u - 1), between(-0.1, 0.1, v)};
  return u < 0.5 ? p : PlanePoint{p.y, p.x};
}

KOKKOS_INLINE_FUNCTION PlanePoint shape(int kind, double u, double v) {
  switch (kind) {
    case 0:
      return spiral(u, v);
    case 1:
      return ring(u, v);
    case 2:
      return crescent(u, v);
    case 3:
      return bar(u, v);
    case 4:
      return oval(0.5, 0.5, u, v);
    case 5:
      return wave(u, v);
    default:
      return cross(u, v);
  }
}

}  // namespace shoal::detail::figures
