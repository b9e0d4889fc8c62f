#pragma once

#include <array>
#include <shoal/detail/memory.hpp>
#include <vector>

namespace shoal::detail {

/// Copies rows from pinned host memory to the device before the steps that read them, where a step
/// is a range of up to `step_rows` rows. Two buffers take turns: one is filled, on an execution
/// space instance of its own, while kernels read the other.
class Prefetcher {
 public:
  Prefetcher(const ExecutionSpace& exec, int step_rows)
      : exec_(exec),
        step_rows_(step_rows),
        copiers_(Kokkos::Experimental::partition_space(exec, std::vector<int>{1, 1})) {}
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher() { forget(); }

  /// Returns a device copy of `count` rows from `first` on, valid for kernels that are queued
  /// before the next call. If the calls ask for consecutive whole steps, the copy has been started
  /// ahead.
  template <class T>
  Points<T> fetch(const Points<T>& all, std::int64_t first, std::int64_t count) {
    if (!buffers_[current_].holds(first, count)) {
      exec_.fence("shoal::prefetch");
      // Short copies would not keep the bus busy.
      constexpr std::int64_t least_bytes = 1 << 22;
      // A View that repeats one row has a stride of zero.
      const std::int64_t row_bytes = std::max<std::int64_t>(all.row_stride, 1) * sizeof(T);
      const std::int64_t more = least_bytes / (step_rows_ * row_bytes) * step_rows_;
      const int next = 1 - current_;
      if (!buffers_[next].holds(first, count)) fill(next, all, first, count + more);
      fill(current_, all, buffers_[next].end, step_rows_ + more);
      copiers_[next].fence("shoal::prefetch");
      current_ = next;
    }
    const Buffer& buffer = buffers_[current_];
    const auto* const data = reinterpret_cast<const T*>(buffer.bytes.data());
    return {data + (first - buffer.first) * all.row_stride, count, all.dims, all.row_stride, 1};
  }

  /// Waits for the copies and empties the buffers. Call it before fetching from another set of
  /// rows.
  void forget() {
    for (const ExecutionSpace& copier : copiers_) copier.fence("shoal::prefetch");
    for (Buffer& buffer : buffers_) buffer.end = buffer.first;
  }

 private:
  struct Buffer {
    Vector<char> bytes;
    std::int64_t first = 0;
    std::int64_t end = 0;

    [[nodiscard]] bool holds(std::int64_t from, std::int64_t count) const {
      return first <= from && from + count <= end;
    }
  };

  template <class T>
  void fill(int which, const Points<T>& all, std::int64_t first, std::int64_t count) {
    Buffer& buffer = buffers_[which];
    buffer.first = first;
    buffer.end = std::min(first + count, all.size);
    if (buffer.end <= first) return;
    const std::size_t size = ((buffer.end - first - 1) * all.row_stride + all.dims) * sizeof(T);
    if (buffer.bytes.size() < size) {
      copiers_[which].fence("shoal::prefetch");
      buffer.bytes = allocate<Vector<char>>(copiers_[which], "shoal::prefetch", size);
    }
    copy_n<MemorySpace, PinnedSpace>(copiers_[which], buffer.bytes.data(),
                                     reinterpret_cast<const char*>(all.row(first)), size);
  }

  ExecutionSpace exec_;
  std::int64_t step_rows_;
  std::vector<ExecutionSpace> copiers_;
  std::array<Buffer, 2> buffers_;
  int current_ = 0;
};

}  // namespace shoal::detail
