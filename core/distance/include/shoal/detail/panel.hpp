#pragma once

// Distances are computed between *rows* and *columns*, as in a matrix product. A *panel* holds the
// points on the column side, such as the centres, in a layout that suits the inner loop.

#include <shoal/detail/memory.hpp>
#include <shoal/detail/worker.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Stores columns in *groups*, so that a worker reads coordinate k of a whole group with one load
/// on each lane. It does not own the data.
template <class T, int LoadBytes = Traits::load_bytes>
struct Panel {
  using Value = T;
  /// One load brings a lane `run` packs, which hold lane_columns columns, and brings a worker
  /// `group` columns.
  static constexpr int run = LoadBytes / int{sizeof(Pack<T>)};
  static constexpr int lane_columns = run * pack_size<T>;
  static constexpr int group = Traits::lanes * lane_columns;

  T* data = nullptr;
  int dims = 0;

  /// Rounds up to whole groups. Kernels read whole groups, so an array with an entry for each
  /// column needs this many entries.
  KOKKOS_FUNCTION static constexpr int padded(int columns) { return round_up(columns, group); }

  /// Returns the address of column j, whose coordinate k is at index k * group.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T* column(int j) const {
    return data + std::int64_t{j / group} * dims * group + j % group;
  }

  template <class Coordinate>
  KOKKOS_FORCEINLINE_FUNCTION void set(const Worker& worker, int j,
                                       const Coordinate& coordinate) const {
    T* const first = column(j);
    fetch_ahead<8>(worker.lane(), dims, Worker::lanes, coordinate,
                   [&](int k, T x) { first[std::int64_t{k} * group] = x; });
    worker.barrier();
  }
};

/// A narrow panel has the smallest possible groups, which suits short ranges of columns.
template <class T>
using NarrowPanel = Panel<T, sizeof(Pack<T>)>;

template <class T, class Source>
struct FillPanel {
  Panel<T> panel;
  Source source;

  KOKKOS_FUNCTION void operator()(const Worker& worker, int j) const {
    panel.set(worker, j, [&](int k) { return static_cast<T>(source(j, k)); });
  }
};

/// Owns the memory of a Panel.
template <class T>
class PanelStorage {
 public:
  PanelStorage(const ExecutionSpace& exec, const std::string& label, int columns, int dims)
      : values_(zeros<Vector<T>>(exec, label, std::size_t(Panel<T>::padded(columns)) * dims)),
        dims_(dims) {}

  [[nodiscard]] Panel<T> panel() const { return {values_.data(), dims_}; }

  /// Sets the first columns from source(column, k).
  template <class Source>
  void fill(const ExecutionSpace& exec, int columns, const Source& source) const {
    for_each_worker("shoal::fill_panel", exec, columns, FillPanel<T, Source>{panel(), source});
  }

 private:
  Vector<T> values_;
  int dims_;
};

}  // namespace shoal::detail::inline SHOAL_ABI
