#pragma once

// These helpers allocate Views and copy between the host and the device, always in order with the
// work on a given execution space instance.

#include <shoal/detail/threads.hpp>
#include <span>
#include <stdexcept>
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

/// Throws an Error that says that there is no room for this many bytes.
[[noreturn]] void fail_to_allocate(double bytes);

/// Throws an Error if `what` needs more bytes than the machine has, or the process may take. A
/// host grants such requests piece by piece, and kills the process once it uses them. A GPU refuses
/// them itself, so there this does nothing.
void require_memory(double bytes, const std::string& what, const std::string& advice);

/// Constructs a View, and puts a failure of Kokkos's into plain words.
template <class V, class Properties, class... Extents>
V make_view(const Properties& properties, Extents... extents) try {
  return V(properties, extents...);
} catch (const std::runtime_error&) {
  fail_to_allocate((double{sizeof(typename V::value_type)} * ... * static_cast<double>(extents)));
}

/// Allocates a View without initialising it.
template <class V, class... Extents>
V allocate(const ExecutionSpace& exec, const std::string& label, Extents... extents) {
  return make_view<V>(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), extents...);
}

template <class V, class... Extents>
V zeros(const ExecutionSpace& exec, const std::string& label, Extents... extents) {
  return make_view<V>(Kokkos::view_alloc(ThreadGrant(exec).space(), label), extents...);
}

template <class V>
void set_all(const ExecutionSpace& exec, const V& view, typename V::value_type value) {
  Kokkos::deep_copy(ThreadGrant(exec).space(), view, value);
}

/// Returns the address of row i of a matrix, without touching its memory.
template <class T>
T* row_of(const Matrix<T>& matrix, std::size_t i) {
  return matrix.data() + i * matrix.extent(1);
}

/// Copies between any two memory spaces, in order with the work on `exec`.
template <class ToSpace, class FromSpace, class T>
void copy_n(const ExecutionSpace& exec, T* to, const T* from, std::size_t count) {
  Kokkos::deep_copy(ThreadGrant(exec).space(),
                    Kokkos::View<T*, ToSpace, Kokkos::MemoryUnmanaged>(to, count),
                    Kokkos::View<const T*, FromSpace, Kokkos::MemoryUnmanaged>(from, count));
}

/// Replaces a contiguous View by a longer one that starts with its first `kept` elements. Waits for
/// `exec`.
template <class V>
void lengthen(const ExecutionSpace& exec, V& view, const V& longer, std::size_t kept) {
  copy_n<MemorySpace, MemorySpace>(exec, longer.data(), view.data(), kept);
  exec.fence("shoal::lengthen");
  view = longer;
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
