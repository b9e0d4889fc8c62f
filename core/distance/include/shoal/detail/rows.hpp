#pragma once

// These types read and copy single rows in packs of doubles. They serve the exact computations,
// such as the final comparison in a nearest-centre search.

#include <shoal/detail/memory.hpp>
#include <shoal/detail/worker.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Refers to rows of doubles, each padded with zeros to whole packs. It does not own the data.
struct PaddedRows {
  double* data = nullptr;
  int dims = 0;

  KOKKOS_FUNCTION static constexpr int width_for(int dims) {
    return round_up(dims, pack_size<double>);
  }
  [[nodiscard]] KOKKOS_FUNCTION int width() const { return width_for(dims); }
  [[nodiscard]] KOKKOS_FUNCTION double* row(std::int64_t i) const { return data + i * width(); }
  [[nodiscard]] PaddedRows from(int first) const { return {row(first), dims}; }
  [[nodiscard]] Points<double> points(int count) const { return {data, count, dims, width(), 1}; }
  /// Returns row i as a single point that includes its padding, and so loads in whole packs.
  [[nodiscard]] KOKKOS_FUNCTION Points<double> point(int i) const {
    return {row(i), 1, width(), 0, 1};
  }
};

/// Selects some or all rows, its *members*, of points whose coordinates are adjacent.
template <class T>
struct RowSet {
  Points<T> points;
  const int* list = nullptr;  ///< null for every row
  int size = static_cast<int>(points.size);

  /// Returns the row of `points` that is member i.
  [[nodiscard]] KOKKOS_FUNCTION int operator[](std::int64_t i) const {
    return list == nullptr ? static_cast<int>(i) : list[i];
  }
};

/// Reads one row in packs, without reading past the last row. Its coordinates must be adjacent.
template <class Stored>
struct RowReader {
  const Stored* data = nullptr;
  std::int64_t readable = 0;  ///< the numbers from `data` to the end of the last row

  RowReader() = default;
  KOKKOS_FORCEINLINE_FUNCTION RowReader(const Points<Stored>& points, std::int64_t i)
      : data(points.row(i)), readable((points.size - 1 - i) * points.row_stride + points.dims) {}

  /// Returns a pack of the coordinates from k on, with zeros past the last of `dims`.
  template <class T = double>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<T> from(int k, int dims) const {
    if (has_whole_pack<T>(k, dims)) return load<T>(data + k);
    return load_first<T>(data + k, dims - k, readable - k);
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<double> load_row(const Points<T>& points, std::int64_t i, int k) {
  return RowReader<T>(points, i).from(k, points.dims);
}

/// Does the same for points of any layout.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<double> gather_row(const Points<T>& points, std::int64_t i,
                                                    int k) {
  if (points.column_stride == 1) return load_row(points, i, k);
  return generate_pack<double>([&](int e) { return k + e < points.dims ? points(i, k + e) : 0; });
}

template <class Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION double squared_distance(const Lanes& lanes, const Points<T>& points,
                                                    std::int64_t i, const double* padded_row) {
  Pack<double> sum{};
  for_packs(lanes, points.dims, [&](int k) {
    const Pack<double> difference = load_row(points, i, k) - load<double>(padded_row + k);
    sum += difference * difference;
  });
  return lanes.template sum<double>(sum);
}

/// This is the kernel of copy_points(). Kernels in shared headers are structs, because nvcc's
/// lambdas crash when the linker merges the copies of an inline function from two files.
template <class From, class To>
struct CopyPoints {
  Points<From> from;
  To* to;
  int width;

  /// The lanes of a warp share a run of rows, so that their stores are adjacent.
  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t first = thread / Traits::lanes * Traits::lanes;
    const auto rows =
        static_cast<int>(Kokkos::min<std::int64_t>(from.size - first, int{Traits::lanes}));
    for (int n = static_cast<int>(thread - first); n < rows * from.dims; n += Traits::lanes) {
      const int r = Worker::lane_holding(n, from.dims);
      const int k = n - r * from.dims;
      to[(first + r) * width + k] = static_cast<To>(from(first + r, k));
    }
  }
};

/// Copies points of any layout into rows that start `width` apart.
template <class From, class To>
void copy_points(const ExecutionSpace& exec, Points<From> from, To* to, int width) {
  Kokkos::parallel_for("shoal::copy_points",
                       range(exec, divide_up(from.size, Traits::lanes) * Traits::lanes),
                       CopyPoints<From, To>{from, to, width});
}

/// Owns the memory of PaddedRows.
class PaddedStorage {
 public:
  PaddedStorage(const ExecutionSpace& exec, const std::string& label, int rows, int dims)
      : values_(
            zeros<Vector<double>>(exec, label, std::size_t(rows) * PaddedRows::width_for(dims))),
        dims_(dims) {}

  template <class T>
  PaddedStorage(const ExecutionSpace& exec, const std::string& label, Points<T> points)
      : PaddedStorage(exec, label, static_cast<int>(points.size), points.dims) {
    copy_points(exec, points, rows().data, rows().width());
  }

  [[nodiscard]] PaddedRows rows() const { return {values_.data(), dims_}; }

 private:
  Vector<double> values_;
  int dims_;
};

}  // namespace shoal::detail::inline SHOAL_ABI
