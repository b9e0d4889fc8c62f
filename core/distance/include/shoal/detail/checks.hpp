#pragma once

// These functions check the points and Views that a caller passes to the library.

#include <shoal/detail/worker.hpp>
#include <shoal/errors.hpp>
#include <shoal/limits.hpp>
#include <string>

namespace shoal::detail::inline SHOAL_ABI {

inline void require_dims(int given, int expected) {
  if (given == expected) return;
  throw InvalidArgument("the points have " + std::to_string(given) + " coordinates, not " +
                        std::to_string(expected));
}

inline void require_length(const char* name, std::size_t given, std::int64_t points) {
  if (static_cast<std::int64_t>(given) == points) return;
  throw InvalidArgument(std::string(name) + " has " + std::to_string(given) + " entries for " +
                        std::to_string(points) + " points");
}

inline void require_class(int label) {
  if (label < max_classes) return;
  throw InvalidArgument("the label " + std::to_string(label) + " is not below " +
                        std::to_string(max_classes));
}

template <class T>
struct FindUnusable {
  Points<T> points;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& first) const {
    for (int k = 0; k < points.dims; ++k) {
      if (!(Kokkos::abs(points(i, k)) <= max_coordinate)) first = Kokkos::min(first, i);
    }
  }
};

/// Throws unless there are from 1 to 2^30 points and all are *usable*, which means that no
/// coordinate is a NaN or has a magnitude over max_coordinate. Messages call a point `noun`.
template <class T>
void require_usable(const ExecutionSpace& exec, Points<T> points, const std::string& noun) {
  if (points.size == 0) throw DataError("there are no " + noun + "s");
  if (points.dims == 0) throw InvalidArgument("the " + noun + "s have no coordinates");
  if (points.size > 1 << 30) throw InvalidArgument("there are over 2^30 " + noun + "s");
  std::int64_t first_bad = 0;
  Kokkos::parallel_reduce("shoal::require_usable", range(exec, points.size),
                          FindUnusable<T>{points}, Kokkos::Min<std::int64_t>(first_bad));
  if (first_bad < points.size) {
    throw DataError("the " + noun + " at index " + std::to_string(first_bad) +
                    " holds a NaN, an infinity or a magnitude over 1e100");
  }
}

}  // namespace shoal::detail::inline SHOAL_ABI
