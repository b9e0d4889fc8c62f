#pragma once

#include <shoal/views.hpp>
#include <string>
#include <vector>

namespace shoal::detail {

/// A View whose contents are undefined.
template <class V, class... Extents>
V allocate(const ExecutionSpace& exec, const std::string& label, Extents... extents) {
  return V(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), extents...);
}

template <class V, class... Extents>
V zeros(const ExecutionSpace& exec, const std::string& label, Extents... extents) {
  return V(Kokkos::view_alloc(exec, label), extents...);
}

/// Where row i of a matrix begins, without touching its memory.
template <class T>
T* row_of(const Matrix<T>& matrix, std::size_t i) {
  return matrix.data() + i * matrix.extent(1);
}

/// Copies between any two memories, in the order of `exec`.
template <class ToSpace, class FromSpace, class T>
void copy_n(const ExecutionSpace& exec, T* to, const T* from, std::size_t count) {
  Kokkos::deep_copy(exec, Kokkos::View<T*, ToSpace, Kokkos::MemoryUnmanaged>(to, count),
                    Kokkos::View<const T*, FromSpace, Kokkos::MemoryUnmanaged>(from, count));
}

/// The first `count` elements of a contiguous View. Waits for `exec`.
template <class V>
auto to_vector(const ExecutionSpace& exec, const V& view, std::size_t count) {
  std::vector<typename V::non_const_value_type> values(count);
  copy_n<Kokkos::HostSpace, MemorySpace>(exec, values.data(), view.data(), count);
  exec.fence("shoal::to_vector");
  return values;
}

template <class V>
auto to_vector(const ExecutionSpace& exec, const V& view) {
  return to_vector(exec, view, view.size());
}

/// Fills the front of a contiguous View. Waits for `exec`.
template <class V, class T>
void from_vector(const ExecutionSpace& exec, const V& view, const std::vector<T>& values) {
  copy_n<MemorySpace, Kokkos::HostSpace>(exec, view.data(), values.data(), values.size());
  exec.fence("shoal::from_vector");
}

}  // namespace shoal::detail
