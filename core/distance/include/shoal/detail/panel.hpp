#pragma once

#include <shoal/detail/memory.hpp>
#include <shoal/detail/worker.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// The points on the column side of a distance computation, stored so that a worker reads
/// coordinate k of a whole group of columns with one load a lane. It does not own the data.
template <class T, int LoadBytes = Traits::load_bytes>
struct Panel {
  using Value = T;
  /// Packs in one load, and columns in one load of a lane and of a worker.
  static constexpr int run = LoadBytes / int{sizeof(Pack<T>)};
  static constexpr int lane_columns = run * pack_size<T>;
  static constexpr int group = Traits::lanes * lane_columns;

  T* data = nullptr;
  int dims = 0;

  /// A fold reads whole groups, so arrays with an entry for each column need this many.
  KOKKOS_FUNCTION static constexpr int padded(int columns) { return round_up(columns, group); }

  /// Coordinate k of a column is at [k * group] from here.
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

/// A panel with the smallest groups, for short ranges of columns.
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
