#pragma once

// StreamClusterer, RegionFinder and assign() take their input through these two types, which stand
// for arrays on the host or on the device. Neither owns its data.

#include <ranges>
#include <shoal/detail/memory.hpp>
#include <shoal/errors.hpp>
#include <span>
#include <variant>

namespace shoal {

/// Rows of float or double in the input's own units.
class RawRows {
 public:
  RawRows() = default;

  /// Takes a rank-2 View of any layout, in host or device memory. It is implicit, so that a View
  /// can be given wherever rows are wanted.
  template <class V>
  requires(Kokkos::is_view_v<V>&& bool(V::rank() == 2)) RawRows(const V& view)
      : points_(Points<typename V::non_const_value_type>{
            view.data(), static_cast<std::int64_t>(view.extent(0)), view.extent_int(1),
            static_cast<std::int64_t>(view.stride(0)), static_cast<std::int64_t>(view.stride(1))}),
        on_host_(!DeviceView<V> || detail::is_pinned<typename V::memory_space>) {}

  /// These take row-major numbers on the host.
  RawRows(std::span<const double> values, int columns) : points_(rows_of(values, columns)) {}
  RawRows(std::span<const float> values, int columns) : points_(rows_of(values, columns)) {}

  /// Takes rows that the device can read.
  template <class T>
  explicit RawRows(Points<T> points) : points_(points), on_host_(false) {}

  /// Returns the rows, which must be of that type.
  template <class T>
  [[nodiscard]] Points<T> points() const {
    return std::get<Points<T>>(points_);
  }

  /// Returns use(points), where the points are a Points<float> or a Points<double>.
  template <class Use>
  auto visit(const Use& use) const {
    return std::visit(use, points_);
  }

  [[nodiscard]] std::int64_t size() const {
    return visit([](const auto& points) { return points.size; });
  }
  [[nodiscard]] int columns() const {
    return visit([](const auto& points) { return points.dims; });
  }
  /// Tells whether the rows must be uploaded before a kernel reads them.
  [[nodiscard]] bool on_host() const { return on_host_; }

  [[nodiscard]] RawRows slice(std::int64_t first, std::int64_t count) const {
    RawRows part = *this;
    visit([&](const auto& points) { part.points_ = points.slice(first, count); });
    return part;
  }

  /// Returns some of the columns of all rows.
  [[nodiscard]] RawRows columns(int first, int count) const {
    RawRows part = *this;
    visit([&](auto points) {
      if (points.size > 0) points.data += first * points.column_stride;
      points.dims = count;
      part.points_ = points;
    });
    return part;
  }

 private:
  template <class T>
  static Points<T> rows_of(std::span<const T> values, int columns) {
    if (columns < 1 || values.size() % columns != 0) {
      throw InvalidArgument(std::to_string(values.size()) + " numbers do not make whole rows of " +
                            std::to_string(columns));
    }
    return {values.data(), std::ssize(values) / columns, columns, columns, 1};
  }

  std::variant<Points<double>, Points<float>> points_;
  bool on_host_ = true;
};

/// One number for each row, such as its label or its time.
template <class T>
class RawColumn {
 public:
  RawColumn() = default;

  /// Takes a std::vector, a std::span or the like. It is implicit, as the next one is.
  template <std::ranges::contiguous_range R>
  requires(!Kokkos::is_view_v<R> && std::same_as<std::ranges::range_value_t<R>, T>)
      RawColumn(const R& values)
      : values_(values) {}

  /// Takes a contiguous rank-1 View, in host or device memory.
  template <class V>
  requires(Kokkos::is_view_v<V>&& bool(V::rank() == 1) &&
           std::same_as<typename V::non_const_value_type, T>) RawColumn(const V& view)
      : values_(view.data(), view.size()),
        on_host_(
            Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename V::memory_space>::accessible) {
    if (view.size() > 1 && view.stride(0) != 1) {
      throw InvalidArgument("a View of labels, times or weights must be contiguous");
    }
  }

  [[nodiscard]] std::size_t size() const { return values_.size(); }

  /// Returns the numbers where the host can read them, which may be in `spare`. Waits for `exec`.
  [[nodiscard]] std::span<const T> on_host(const ExecutionSpace& exec,
                                           std::vector<T>& spare) const {
    if (values_.empty()) return {};
    exec.fence("shoal::RawColumn");
    if (on_host_) return values_;
    spare = detail::download(exec, values_.data(), values_.size());
    return spare;
  }

 private:
  std::span<const T> values_;
  bool on_host_ = true;
};

}  // namespace shoal
