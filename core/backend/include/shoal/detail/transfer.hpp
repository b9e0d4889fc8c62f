#pragma once

// These classes move one array after another between the host and the device, and reuse their
// buffers. Where the two share their memory, nothing is copied. memory.hpp has single copies.

#include <algorithm>
#include <array>
#include <shoal/detail/memory.hpp>
#include <span>

namespace shoal::detail {

/// Returns the data of a buffer of at least `size` elements. It keeps nothing when it grows.
template <class V>
auto* reserve(const ExecutionSpace& exec, V& buffer, std::size_t size) {
  if (buffer.size() < size) {
    exec.fence("shoal::transfer::grow");
    buffer =
        make_view<V>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "shoal::transfer::buffer"),
                     size + size / 4);
  }
  return buffer.data();
}

/// Brings host arrays to the device. For a GPU they go through two pinned buffers, so that the host
/// fills one while the device takes in the other. Kernels that are queued before the next call may
/// read the result of a call.
template <class T>
class Uploader {
 public:
  explicit Uploader(const ExecutionSpace& exec) : exec_(exec) {}
  Uploader(const Uploader&) = delete;
  Uploader& operator=(const Uploader&) = delete;
  ~Uploader() { exec_.fence("shoal::transfer::end"); }

  Vector<const T> operator()(std::span<const T> values) {
    if (device_is_host || values.empty()) return Vector<const T>(values.data(), values.size());
    std::ranges::copy(values, next_pinned(values.size()));
    return Vector<const T>(send(values.size()), values.size());
  }

  /// Takes rows in any layout.
  Points<T> operator()(const Points<T>& rows) {
    if (device_is_host || rows.size == 0) return rows;
    const auto size = static_cast<std::size_t>(rows.size * rows.dims);
    T* to = next_pinned(size);
    if (rows.has_contiguous_rows() && rows.row_stride == rows.dims) {
      std::copy_n(rows.data, size, to);
    } else {
      for (std::int64_t i = 0; i < rows.size; ++i) {
        for (int k = 0; k < rows.dims; ++k) *to++ = rows(i, k);
      }
    }
    return {send(size), rows.size, rows.dims, rows.dims, 1};
  }

 private:
  T* next_pinned(std::size_t size) {
    std::swap(pinned_[0], pinned_[1]);
    return reserve(exec_, pinned_[0], size);
  }

  const T* send(std::size_t size) {
    T* const device = reserve(exec_, device_, size);
    // The next call fills the other buffer, whose copy must be over by then.
    exec_.fence("shoal::transfer::upload");
    copy_n<MemorySpace, PinnedSpace>(exec_, device, pinned_[0].data(), size);
    return device;
  }

  ExecutionSpace exec_;
  std::array<Kokkos::View<T*, PinnedSpace>, 2> pinned_;
  Vector<T> device_;
};

/// Lets the host read device arrays.
template <class T>
class Downloader {
 public:
  explicit Downloader(const ExecutionSpace& exec) : exec_(exec) {}

  /// Waits for the device. The result is valid until the next call.
  std::span<const T> operator()(const T* device, std::size_t size) {
    T* const pinned = device_is_host ? nullptr : reserve(exec_, pinned_, size);
    if (!device_is_host) copy_n<PinnedSpace, MemorySpace>(exec_, pinned, device, size);
    exec_.fence("shoal::transfer::download");
    return {device_is_host ? device : pinned, size};
  }

 private:
  ExecutionSpace exec_;
  Kokkos::View<T*, PinnedSpace> pinned_;
};

}  // namespace shoal::detail
