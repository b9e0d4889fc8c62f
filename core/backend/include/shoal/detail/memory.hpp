#pragma once

// These helpers allocate Views and copy between the host and the device, always in order with the
// work on a given execution space instance.

#include <shoal/views.hpp>
#include <span>
#include <string>
#include <vector>

namespace shoal::detail {

/// This is host memory that the device can read and write.
using PinnedSpace = Kokkos::SharedHostPinnedSpace;

/// Tells whether host code can read the memory that kernels work on.
inline constexpr bool device_is_host =
    Kokkos::SpaceAccessibility<Kokkos::HostSpace, MemorySpace>::accessible;

/// Tells whether a memory space is pinned host memory in a GPU build. Rows in such memory are best
/// copied to the device before a kernel needs them.
template <class Space>
inline constexpr bool is_pinned = std::same_as<Space, PinnedSpace> && !device_is_host;

/// Allocates a View without initialising it.
template <class V, class... Extents>
V allocate(const ExecutionSpace& exec, const std::string& label, Extents... extents) {
  return V(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), extents...);
}

template <class V, class... Extents>
V zeros(const ExecutionSpace& exec, const std::string& label, Extents... extents) {
  return V(Kokkos::view_alloc(exec, label), extents...);
}

/// Returns the address of row i of a matrix, without touching its memory.
template <class T>
T* row_of(const Matrix<T>& matrix, std::size_t i) {
  return matrix.data() + i * matrix.extent(1);
}

/// Copies between any two memory spaces, in order with the work on `exec`.
template <class ToSpace, class FromSpace, class T>
void copy_n(const ExecutionSpace& exec, T* to, const T* from, std::size_t count) {
  Kokkos::deep_copy(exec, Kokkos::View<T*, ToSpace, Kokkos::MemoryUnmanaged>(to, count),
                    Kokkos::View<const T*, FromSpace, Kokkos::MemoryUnmanaged>(from, count));
}

/// Copies the first `count` elements of a contiguous View to the host. Waits for `exec`.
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

/// Copies `count` numbers from the device to the host. Waits for `exec`.
template <class T>
std::vector<T> download(const ExecutionSpace& exec, const T* values, std::size_t count) {
  return to_vector(exec, Vector<const T>(values, count));
}

/// Copies values into new memory on the device. Waits for `exec`.
template <class T>
Vector<T> upload(const ExecutionSpace& exec, const std::string& label,
                 const std::vector<T>& values) {
  const auto view = allocate<Vector<T>>(exec, label, values.size());
  from_vector(exec, view, values);
  return view;
}

/// Uploads row-major values as a matrix with `width` columns. Waits for `exec`.
template <class T>
Matrix<T> upload_rows(const ExecutionSpace& exec, const std::string& label,
                      const std::vector<T>& values, std::size_t width) {
  const auto view = allocate<Matrix<T>>(exec, label, values.size() / width, width);
  from_vector(exec, view, values);
  return view;
}

/// Lets change(values) work on device memory from the host, in order with the work on `exec`.
template <class T, class Change>
void change_on_host(const ExecutionSpace& exec, std::span<T> values, const Change& change) {
  if constexpr (device_is_host) {
    exec.fence("shoal::change_on_host");
    change(values);
  } else {
    std::vector<T> copy = download(exec, values.data(), values.size());
    change(std::span<T>(copy));
    from_vector(exec, values, copy);
  }
}

}  // namespace shoal::detail
