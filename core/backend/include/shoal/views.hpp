#pragma once

// This header names the execution space and the kinds of View that Shoal's functions take.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>

namespace shoal {

/// Shoal is compiled for the default back end of the Kokkos that it is built with.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

template <class T>
using Vector = Kokkos::View<T*, MemorySpace>;

/// A matrix has one row for each point. Shoal reads this layout in place.
template <class T>
using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, MemorySpace>;

template <class V>
concept DeviceView = Kokkos::is_view_v<V> &&
    bool(Kokkos::SpaceAccessibility<ExecutionSpace, typename V::memory_space>::accessible);

/// A PointView is a rank-2 View of float or double, in any layout, that ExecutionSpace can read.
template <class V>
concept PointView = DeviceView<V> && bool(V::rank() == 2) &&
                    (std::same_as<typename V::non_const_value_type, float> ||
                     std::same_as<typename V::non_const_value_type, double>);

/// Describes any PointView by a pointer and strides, which is how the compiled part of the library
/// takes it. It does not own the data.
template <class T>
struct Points {
  const T* data = nullptr;
  std::int64_t size = 0;
  int dims = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 1;

  KOKKOS_FUNCTION T operator()(std::int64_t i, int k) const {
    return data[i * row_stride + k * column_stride];
  }
  /// Tells whether the coordinates of a point are adjacent, as row() needs.
  [[nodiscard]] bool has_contiguous_rows() const { return column_stride == 1 || dims == 1; }
  [[nodiscard]] KOKKOS_FUNCTION const T* row(std::int64_t i) const { return data + i * row_stride; }
  [[nodiscard]] Points slice(std::int64_t first, std::int64_t count) const {
    return {row(first), count, dims, row_stride, column_stride};
  }
};

template <PointView V>
Points<typename V::non_const_value_type> as_points(const V& view) {
  return {view.data(), static_cast<std::int64_t>(view.extent(0)), view.extent_int(1),
          static_cast<std::int64_t>(view.stride(0)), static_cast<std::int64_t>(view.stride(1))};
}

}  // namespace shoal
