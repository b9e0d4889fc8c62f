#pragma once

#include <algorithm>
#include <array>
#include <shoal/detail/memory.hpp>
#include <shoal/scaler.hpp>
#include <span>

namespace shoal::cli {

using PinnedSpace = Kokkos::SharedHostPinnedSpace;

inline constexpr bool device_is_host =
    Kokkos::SpaceAccessibility<Kokkos::HostSpace, MemorySpace>::accessible;

/// Where to do light work on one chunk, in order with the work on `exec`. On a CPU that is this
/// thread alone: waking others, whose cores are busy parsing, would take longer than the work.
template <class Space>
Space for_light_work(const Space& exec) {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) return Space(1);
#endif
  return exec;
}

/// The data of a buffer of at least `size` elements. It keeps nothing when it grows.
template <class V>
auto* reserve(const ExecutionSpace& exec, V& buffer, std::size_t size) {
  if (buffer.size() < size) {
    exec.fence("shoal::transfer::grow");
    buffer = V(Kokkos::view_alloc(Kokkos::WithoutInitializing, "shoal::transfer::buffer"),
               size + size / 4);
  }
  return buffer.data();
}

/// Brings host arrays to the device. A CPU reads them in place. For a GPU they go through two
/// pinned buffers, so that the host fills one while the device takes in and works on the other.
template <class T>
class Upload {
 public:
  explicit Upload(const ExecutionSpace& exec) : exec_(exec) {}
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  ~Upload() { exec_.fence("shoal::transfer::end"); }

  /// Kernels that are queued before the next call may read the result.
  Vector<const T> operator()(std::span<const T> values) {
    if (device_is_host || values.empty()) return Vector<const T>(values.data(), values.size());
    std::swap(pinned_[0], pinned_[1]);
    T* pinned = reserve(exec_, pinned_[0], values.size());
    T* device = reserve(exec_, device_, values.size());
    std::ranges::copy(values, pinned);
    // The next call fills the other buffer, whose copy must be over by then.
    exec_.fence("shoal::transfer::upload");
    detail::copy_n<MemorySpace, PinnedSpace>(exec_, device, pinned, values.size());
    return Vector<const T>(device, values.size());
  }

 private:
  ExecutionSpace exec_;
  std::array<Kokkos::View<T*, PinnedSpace>, 2> pinned_;
  Vector<T> device_;
};

/// Lets the host read device arrays: in place on a CPU, and otherwise in a pinned buffer.
template <class T>
class Download {
 public:
  explicit Download(const ExecutionSpace& exec) : exec_(exec) {}

  /// Waits for the device. The result is valid until the next call.
  std::span<const T> operator()(const T* device, std::size_t size) {
    T* pinned = device_is_host ? nullptr : reserve(exec_, pinned_, size);
    if (!device_is_host) detail::copy_n<PinnedSpace, MemorySpace>(exec_, pinned, device, size);
    exec_.fence("shoal::transfer::download");
    return {device_is_host ? device : pinned, size};
  }

 private:
  ExecutionSpace exec_;
  Kokkos::View<T*, PinnedSpace> pinned_;
};

/// Turns rows on the host into scaled points on the device.
class PointLoader {
 public:
  PointLoader(const ExecutionSpace& exec, const Scaling& scaling)
      : exec_(exec), scaling_(scaling), scaler_(for_light_work(exec), scaling), upload_(exec) {}

  /// Kernels that are queued before the next call may read the result.
  Points<double> operator()(std::span<const double> values) {
    const std::size_t count = values.size() / scaling_.columns();
    const Matrix<const double> rows(upload_(values).data(), count, scaling_.columns());
    if (scaling_.is_identity()) return as_points(rows);
    const Matrix<double> points(reserve(exec_, points_, count * scaling_.dims()), count,
                                scaling_.dims());
    scaler_.apply(rows, points);
    return as_points(points);
  }

  [[nodiscard]] std::int64_t far_rows() const { return scaler_.far_rows(); }

 private:
  ExecutionSpace exec_;
  Scaling scaling_;
  Scaler scaler_;
  Vector<double> points_;
  Upload<double> upload_;
};

}  // namespace shoal::cli
